import { settingFields, settingsSchema, type Settings } from '../../api/contract-fields.ts';
import { formatPath } from '../../api/located.ts';
import { parseResource } from '../../api/parse.ts';
import { messageOf } from '../../api/problem.ts';
import type { Fault, Resource } from '../../api/resources.ts';
import { admit } from '../../registry/admission.ts';
import { asApplied } from './as-applied.ts';
import type { Stored } from '../objects.ts';
import type { Trouble } from '../trouble.ts';

// An entry holds two revisions and one set of settings, and must fit a ConfigMap of 1 MiB.
const MAX_SPEC_KIB = 384;
const MAX_SETTINGS_KIB = 128;
const FAULTS_SHOWN = 5;

export type Admission<T> =
  | { readonly resource: T; readonly trouble?: undefined }
  | { readonly resource?: undefined; readonly trouble: Trouble };

const exceeds = (value: unknown, kib: number): boolean => Buffer.byteLength(JSON.stringify(value)) > kib * 1024;

export function troubleOf(faults: readonly Fault[]): Trouble | undefined {
  const [first] = faults;
  if (!first) return undefined;
  const shown = faults.slice(0, FAULTS_SHOWN).map(({ path, message }) => `${formatPath(path)}: ${message}`);
  if (faults.length > FAULTS_SHOWN) shown.push(`and ${faults.length - FAULTS_SHOWN} more, which skillgate lint lists`);
  return { reason: first.reason, message: shown.join('; ') };
}

/** All that can be judged from the resource alone. */
export function admissionOf<T extends Resource>({ status: _status, ...stored }: Stored): Admission<T> {
  try {
    const parsed = parseResource(asApplied(stored));
    if ('faults' in parsed) return { trouble: troubleOf(parsed.faults) as Trouble };
    const { spec } = parsed.resource;
    if (exceeds(spec, MAX_SPEC_KIB) || exceeds(settingsSchema.safeParse(spec).data ?? {}, MAX_SETTINGS_KIB)) {
      const message = `A spec may take ${MAX_SPEC_KIB} KiB, and its descriptions ${MAX_SETTINGS_KIB} KiB of that. Shorten its schemas, examples or texts.`;
      return { trouble: { reason: 'TooLarge', message } };
    }
    const trouble = troubleOf(admit(parsed.resource));
    return trouble ? { trouble } : { resource: parsed.resource as T };
  } catch (error) {
    // Such as a value nested too deeply to walk.
    return { trouble: { reason: 'InvalidSpec', message: `The spec cannot be read: ${messageOf(error)}` } };
  }
}

/** The settings of a spec that may be invalid. Whatever else is wrong with it, it can still shut callers out. */
export function settingsIn({ spec = {} }: Stored, fallback: Settings): Settings {
  const { data } = settingsSchema.safeParse(spec);
  if (data && !exceeds(data, MAX_SETTINGS_KIB)) return data;
  return {
    ...fallback,
    state: settingFields.state.safeParse(spec.state).data ?? fallback.state,
    requiredPermissions:
      settingFields.requiredPermissions.safeParse(spec.requiredPermissions).data ?? fallback.requiredPermissions,
  };
}

import semver from 'semver';
import { z } from 'zod';
import { anyObject } from '../api/fields.ts';
import { ID_PATTERN, MAX_ID_LENGTH } from '../api/id.ts';
import { formatPath } from '../api/located.ts';
import { MANIFEST_NAME } from '../api/manifest-files.ts';
import type { Release } from '../api/market.ts';
import { API_VERSION } from '../api/names.ts';
import { metadataSchema, parseWith } from '../api/parse.ts';
import { messageOf } from '../api/problem.ts';
import { parseJson } from '../contract/json.ts';
import { Refusal } from './refusal.ts';

export const MANIFEST_FILE = 'manifest.json';
export const PACKAGE_KINDS = ['Skill', 'SkillChain'] as const;

const MAX_BYTES = 4 << 20;
const MAX_DEPENDENCIES = 64;

/** It serves as a folder's name and as a label's value. */
const packageName = z
  .string()
  .max(63)
  .regex(/^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/, 'must be lower-case letters, digits and hyphens');

/** Build metadata is refused, since two versions that differ only by it would rank alike. */
export const packageVersion = z
  .string()
  .max(64)
  .refine((text) => semver.valid(text) === text, 'must be a semantic version, such as 1.2.0');

const range = z
  .string()
  .max(200)
  .refine((text) => text.length <= 200 && semver.validRange(text) !== null, 'must be a range, such as ^1.2.0');

/** What an author says in `package.yaml`. */
export const descriptorSchema = z.strictObject({
  name: packageName,
  version: packageVersion,
  description: z.string().max(4096).default(''),
  dependencies: z
    .record(packageName, range)
    .refine((all) => Object.keys(all).length <= MAX_DEPENDENCIES, `must name at most ${MAX_DEPENDENCIES} packages`)
    .default({}),
});

/** The spec is judged where it is installed, so that a market can host fields that are newer than itself. */
const resourceSchema = z.strictObject({
  apiVersion: z.literal(API_VERSION),
  kind: z.enum(PACKAGE_KINDS),
  metadata: metadataSchema.pick({ name: true, labels: true, annotations: true }),
  spec: anyObject('').refine(
    ({ id, description }) =>
      typeof id === 'string' && id.length <= MAX_ID_LENGTH && ID_PATTERN.test(id) && typeof description === 'string',
    'must have a valid id and a description',
  ),
});

const manifestSchema = descriptorSchema.extend({
  resources: z
    .array(z.strictObject({ file: z.string().regex(MANIFEST_NAME), resource: resourceSchema }))
    .min(1)
    .max(200),
  /** Zip keeps file modes outside what is signed. */
  executables: z.array(z.string()),
});

export type Descriptor = z.output<typeof descriptorSchema>;
export type Manifest = z.output<typeof manifestSchema>;
export type PackagedResource = z.output<typeof resourceSchema>;

export const labelOf = ({ name, version }: Pick<Release, 'name' | 'version'>): string => `${name}@${version}`;

export function newestFirst(a: Pick<Release, 'version'>, b: Pick<Release, 'version'>): number {
  return semver.rcompare(a.version, b.version);
}

export function parseManifest(bytes: Buffer): Manifest {
  if (bytes.length > MAX_BYTES) throw new Refusal('TooLarge', `${MANIFEST_FILE} is over ${MAX_BYTES >> 20} MiB`);
  let faults: string[];
  try {
    const parsed = parseWith(manifestSchema, parseJson(bytes));
    if ('resource' in parsed) return parsed.resource;
    faults = parsed.faults.slice(0, 5).map(({ path, message }) => `${formatPath(path)} ${message}`);
  } catch (error) {
    faults = [messageOf(error)];
  }
  throw new Refusal('BadManifest', `${MANIFEST_FILE}: ${faults.join('; ')}`);
}

import { hash } from 'node:crypto';
import { basename } from 'node:path';
import { isJsonObject, type Json, type JsonObject } from './json.ts';
import { API_VERSION } from './names.ts';
import { fieldAt } from './openapi.ts';
import type { Fault } from './resources.ts';

type Path = Fault['path'];

export type PlainFormat = 'skill' | 'capability' | 'chain';

/** A plain file as a manifest. */
export interface Translation {
  readonly manifest: JsonObject & { kind: 'Skill' | 'SkillChain'; spec: JsonObject };
  readonly faults: Fault[];
  /** A fault of the manifest, with its fields spelled as the file has them or would have them. */
  retell(fault: Fault): Fault;
}

/** Keys that are more than the snake_case of a spec field. */
const RENAMED = new Map([
  ['skill_id', 'id'],
  ['execution_timeout_ms', 'timeoutMs'],
]);

const MAX_NAME_LENGTH = 63;

export function plainFormatOf(file: string, document: JsonObject): PlainFormat | undefined {
  const { steps } = document;
  if (Array.isArray(steps) && steps.some((step) => isJsonObject(step) && 'skill' in step)) return 'chain';
  if ('skill_id' in document) return 'skill';
  const named = /^(skill|capability)\.(ya?ml|json)$/.exec(basename(file))?.[1] as PlainFormat | undefined;
  if ('version' in document && ('input_schema' in document || 'output_schema' in document)) return 'capability';
  return named ?? ('input_schema' in document && 'output_schema' in document ? 'skill' : undefined);
}

/** The family of a capability or a plain chain. */
export function localFamily(name: string): string {
  return `local:run:${name.toLowerCase().replaceAll(/[\s.]+/g, '-')}`;
}

function resourceName(text: string): string {
  const slug =
    text
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-') ?? 'unnamed';
  return slug.length <= MAX_NAME_LENGTH
    ? slug
    : `${slug.slice(0, MAX_NAME_LENGTH - 9)}-${hash('sha256', text).slice(0, 8)}`;
}

const camelCase = (key: string): string =>
  key.replaceAll(/_([a-z])/g, (_match, letter: string) => letter.toUpperCase());

function snakeCase(name: string): string {
  const renamed = [...RENAMED].find(([, field]) => field === name)?.[0];
  return renamed ?? name.replaceAll(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

function localId(
  name: Json | undefined,
  version: string,
  refuse: (path: Path, message: string) => void,
): string | undefined {
  if (typeof name !== 'string' || !/^[a-z0-9][\w .-]*$/i.test(name)) {
    refuse(
      ['name'],
      'must be a name of ASCII letters, digits, hyphens and underscores; other text can go in display_name',
    );
  } else if (!/^v?\d+(\.\d+){0,2}$/.test(version)) {
    refuse(['version'], 'must be MAJOR, MAJOR.MINOR or MAJOR.MINOR.PATCH, such as 1.0');
  } else return `${localFamily(name)}:v${version.replace(/^v/, '')}`;
  return undefined;
}

/** `version` is the text as written, since YAML takes 1.10 for the number 1.1. */
export function translate(format: PlainFormat, document: JsonObject, version: string | undefined): Translation {
  const kind = format === 'chain' ? 'SkillChain' : 'Skill';
  const faults: Fault[] = [];
  const refuse = (path: Path, message: string): void => void faults.push({ path, reason: 'InvalidSpec', message });
  const spellings = new Map([['spec.id', format === 'skill' ? 'skill_id' : 'name']]);

  // Only the resource's own fields are respelled. Keys inside schemas, inputs and templates are the author's.
  function respell(value: Json, path: Path): Json {
    const field = fieldAt(kind, path);
    if (Array.isArray(value) && field?.items) return value.map((item, index) => respell(item, [...path, index]));
    if (!isJsonObject(value) || !field?.properties) return value;
    const entries = new Map<string, Json>();
    for (const [key, item] of Object.entries(value)) {
      const candidate = RENAMED.get(key) ?? camelCase(key);
      const name = Object.hasOwn(field.properties, candidate) ? candidate : key;
      if (entries.has(name)) refuse([...path, name], 'is given twice, in two spellings: remove one');
      spellings.set([...path, name].join('.'), key);
      entries.set(name, respell(item, [...path, name]));
    }
    return Object.fromEntries(entries);
  }

  const { name, metadata, ...rest } = document;
  if (format !== 'skill') delete rest.version;
  const spec = respell(rest, ['spec']) as JsonObject;
  if (format === 'skill') {
    if (name !== undefined) spec.displayName ??= name;
    if (name !== undefined) spellings.set('spec.displayName', 'name');
  } else {
    const id = localId(name, version ?? (format === 'chain' ? '1' : ''), refuse);
    if (id !== undefined) Object.assign(spec, { id: spec.id ?? id, description: spec.description ?? name });
  }
  if (metadata !== undefined && !isJsonObject(metadata)) refuse(['metadata'], 'must be a mapping');

  const id = typeof spec.id === 'string' ? spec.id : '';
  return {
    manifest: {
      apiVersion: API_VERSION,
      kind,
      metadata: { name: resourceName(id.replace(/^local:run:/, '')), ...(isJsonObject(metadata) && metadata) },
      spec: { ...(id && { id }), ...spec },
    },
    faults,
    retell: ({ path, reason, message }) => {
      if (path[0] !== 'spec') return { path, reason, message };
      const spelled = path.map((part, index) => {
        const written = spellings.get(path.slice(0, index + 1).join('.'));
        return written ?? (index === 1 ? snakeCase(String(part)) : part);
      });
      const remedy = message.startsWith('unknown field') ? message.replaceAll(/\w+/g, snakeCase) : message;
      return { path: spelled.slice(1), reason, message: remedy };
    },
  };
}

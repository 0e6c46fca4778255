import { hash } from 'node:crypto';
import { contractFields, settingFields, type Settings } from '../api/contract-fields.ts';
import { isJsonObject, type JsonObject } from '../api/json.ts';
import { ANNOTATIONS } from '../api/names.ts';
import type { Callable } from '../api/resources.ts';
import { canonicalJson } from '../contract/canonical.ts';
import { parseJson } from '../contract/json.ts';
import type { Contract, Revision, Target } from './entry.ts';
import { blaming } from './fault.ts';

const DEFAULT_TIMEOUT_MS = 10_000;
const SANDBOX_TIMEOUT_MS = 200;
const WORKLOAD_FIELDS = ['container', 'sandbox', 'endpoint', 'podTemplate', 'steps', 'output'];

/** Leaves room in a 63-character label for the hash, and for what Kubernetes appends to name pods. */
const SLUG_LENGTH = 35;

function pick(spec: object, keys: readonly string[]): Record<string, unknown> {
  return Object.fromEntries(Object.entries(spec).filter(([key, value]) => keys.includes(key) && value !== undefined));
}

function schemaOf({ spec }: Callable, field: 'inputSchema' | 'outputSchema'): JsonObject {
  return blaming([field], 'InvalidSchema', () => {
    const schema = typeof spec[field] === 'string' ? parseJson(spec[field]) : spec[field];
    if (!isJsonObject(schema)) throw new Error('a schema must be an object; use {} to allow anything');
    return schema;
  });
}

function contractOf(resource: Callable): Contract {
  const sandboxed = resource.kind === 'Skill' && resource.spec.sandbox !== undefined;
  // A chain does nothing itself. What its steps do is added when it is called.
  const pure = sandboxed || resource.kind === 'SkillChain';
  return {
    timeoutMs: sandboxed ? SANDBOX_TIMEOUT_MS : DEFAULT_TIMEOUT_MS,
    effects: pure ? 'none' : 'write',
    ...pick(resource.spec, Object.keys(contractFields)),
    inputSchema: schemaOf(resource, 'inputSchema'),
    outputSchema: schemaOf(resource, 'outputSchema'),
  } as Contract;
}

function targetOf(resource: Callable): Target {
  if (resource.kind === 'SkillChain')
    return { type: 'chain', steps: resource.spec.steps, output: resource.spec.output };
  return resource.spec.endpoint ? { type: 'endpoint', ...resource.spec.endpoint } : { type: 'pods' };
}

function slugOf(name: string): string {
  return name
    .replaceAll(/[^a-z0-9-]/g, '-')
    .replace(/^(?![a-z])/, 's-')
    .slice(0, SLUG_LENGTH)
    .replace(/-+$/, '');
}

export function settingsOf(resource: Callable): Settings {
  return pick(resource.spec, Object.keys(settingFields)) as Settings;
}

/** The part of a resource whose change makes a new revision: its contract and its workload. */
export function revisionSpecOf(resource: Callable): JsonObject {
  const restartedAt = resource.metadata.annotations?.[ANNOTATIONS.restartedAt];
  const fields = [...Object.keys(contractFields), ...WORKLOAD_FIELDS, 'restartedAt'];
  return pick({ ...resource.spec, restartedAt }, fields) as JsonObject;
}

/** `salt` is whatever else decides what the revision's pods run. The resource must have been admitted. */
export function revisionOf(resource: Callable, salt: string = ''): Revision {
  const { kind, metadata } = resource;
  const digest = hash('sha256', canonicalJson([kind, metadata.name, salt, revisionSpecOf(resource)]));
  return {
    name: `${slugOf(metadata.name)}-${digest.slice(0, 10)}`,
    contract: contractOf(resource),
    target: targetOf(resource),
    image: kind === 'Skill' ? resource.spec.container?.image : undefined,
  };
}

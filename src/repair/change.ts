import { isJsonObject, type Json, type JsonObject } from '../api/json.ts';
import type { Proposal } from '../api/repair.ts';
import { jsonEqual } from '../contract/canonical.ts';
import { pointerTo } from '../contract/values.ts';
import type { Predecessor } from './evidence.ts';
import { RESTORED_FIELDS } from './proposals.ts';

/** One step of a JSON Patch (RFC 6902). */
export interface Operation {
  readonly op: 'add' | 'remove' | 'test';
  readonly path: string;
  readonly value?: Json;
}

function merged(base: Json | undefined, patch: JsonObject): JsonObject {
  const result = { ...(isJsonObject(base) && base) };
  for (const [field, value] of Object.entries(patch))
    result[field] = isJsonObject(value) ? merged(result[field], value) : value;
  return result;
}

/** The spec after a proposal to which there is no objection. A call leaves it as it is. */
export function specAfter(spec: JsonObject, { patch, rollback }: Proposal, predecessor?: Predecessor): JsonObject {
  if (patch) return merged(spec, patch as JsonObject);
  if (!rollback || !predecessor) return spec;
  const earlier = predecessor.resource.spec as JsonObject;
  const result = { ...spec };
  for (const field of RESTORED_FIELDS) {
    if (earlier[field] === undefined) delete result[field];
    else result[field] = earlier[field];
  }
  return result;
}

/** Lists are replaced whole. Unlike a merge patch, this can set a null, which an example may hold. */
export function operationsBetween(before: Json | undefined, after: Json | undefined, path: string): Operation[] {
  if (after === undefined) return before === undefined ? [] : [{ op: 'remove', path }];
  if (!isJsonObject(before) || !isJsonObject(after))
    return before !== undefined && jsonEqual(before, after) ? [] : [{ op: 'add', path, value: after }];
  const [was, is] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...was.keys(), ...is.keys()])].flatMap((field) =>
    operationsBetween(was.get(field), is.get(field), pointerTo(path, field)),
  );
}

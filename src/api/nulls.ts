import { isJsonObject, type Json, type JsonObject } from './json.ts';
import { fieldAt, FREE_FORM } from './openapi.ts';
import type { Fault, Kind } from './resources.ts';

/** Paths of the nulls that `kubectl apply` takes for deletions: those in mappings, outside any list. */
export function droppedNulls(value: Json | undefined, path: Fault['path'] = []): Fault['path'][] {
  if (value === null) return [path];
  return isJsonObject(value) ? Object.entries(value).flatMap(([key, item]) => droppedNulls(item, [...path, key])) : [];
}

/** Refuses nulls that mean something, and that `kubectl apply` would lose. */
export function nullFaults(manifest: JsonObject): Fault[] {
  return droppedNulls(manifest.spec, ['spec']).map((path) => {
    const isInSchema = path.length > 2 && String(path[1]).endsWith('Schema');
    const remedy = isInSchema ? 'remove it, or give the whole schema as JSON text' : 'remove it, or give it a value';
    return { path, reason: 'AmbiguousYaml', message: `kubectl apply drops this null: ${remedy}` };
  });
}

/** Leaves out fields without a value, such as a bare `labels:`, as the API server does. */
export function withoutEmptyFields(kind: Kind, value: Json, path: Fault['path'] = []): Json {
  if (fieldAt(kind, path)?.[FREE_FORM]) return value;
  if (Array.isArray(value)) return value.map((item, index) => withoutEmptyFields(kind, item, [...path, index]));
  if (!isJsonObject(value)) return value;
  const kept = Object.entries(value).filter(([key, item]) => item !== null || fieldAt(kind, [...path, key])?.nullable);
  return Object.fromEntries(kept.map(([key, item]) => [key, withoutEmptyFields(kind, item, [...path, key])]));
}

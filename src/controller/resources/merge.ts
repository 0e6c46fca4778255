import { isJsonObject, type Json, type JsonObject } from '../../api/json.ts';

/** Lists that are merged item by item, with the field that identifies an item. Any other list is replaced. */
const LIST_KEYS = new Map([
  ['containers', 'name'],
  ['initContainers', 'name'],
  ['volumes', 'name'],
  ['env', 'name'],
  ['imagePullSecrets', 'name'],
  ['volumeMounts', 'mountPath'],
  ['ports', 'containerPort'],
]);

/** Each of these holds one of several alternatives, so a blend of two would be invalid. */
const ALTERNATIVES = new Set(['env', 'volumes', 'readinessProbe', 'preStop', 'seccompProfile']);

function mergeLists(base: Json[], overlay: Json[], field: string, key: string): Json[] {
  const items = new Map<Json | undefined, Json>();
  for (const item of [...base, ...overlay]) {
    const id = isJsonObject(item) ? item[key] : item;
    items.set(id, mergeValues(items.get(id), item, field));
  }
  return [...items.values()];
}

function mergeValues(base: Json | undefined, overlay: Json, field: string): Json {
  const key = LIST_KEYS.get(field);
  if (key !== undefined && Array.isArray(base) && Array.isArray(overlay)) return mergeLists(base, overlay, field, key);
  return isJsonObject(base) && isJsonObject(overlay) && !ALTERNATIVES.has(field) ? merge(base, overlay) : overlay;
}

/** Lays one part of a pod template over another. A null removes the field. */
export function merge(base: JsonObject, overlay: JsonObject): JsonObject {
  const fields = new Map(Object.entries(base));
  for (const [field, value] of Object.entries(overlay)) {
    if (value === null) fields.delete(field);
    else fields.set(field, mergeValues(fields.get(field), value, field));
  }
  return Object.fromEntries(fields);
}

export function objectAt(value: Json | undefined, ...path: string[]): JsonObject {
  const found = path.reduce((parent, field) => (isJsonObject(parent) ? parent[field] : undefined), value);
  return isJsonObject(found) ? found : {};
}

export function objectsIn(list: Json | undefined): JsonObject[] {
  return Array.isArray(list) ? list.filter(isJsonObject) : [];
}

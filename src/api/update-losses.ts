import { isExactNumber, isJsonObject, type Json, type JsonObject } from './json.ts';
import type { Fault } from './resources.ts';

function lossesIn(value: Json, path: Fault['path']): Fault[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => lossesIn(item, [...path, index]));
  if (isJsonObject(value)) return Object.entries(value).flatMap(([key, item]) => lossesIn(item, [...path, key]));
  const isDropped = value === null && typeof path.at(-1) === 'string';
  if (!isDropped && !isExactNumber(value)) return [];
  const loss = isDropped ? 'drops this null' : 'rounds this number on an update';
  const message = `client-side kubectl apply ${loss}: apply with --server-side`;
  return [{ path, reason: 'LostOnUpdate', message }];
}

/** What reaches a cluster whole only by server-side apply. */
export function updateLosses(manifest: JsonObject): Fault[] {
  return lossesIn(manifest.spec ?? {}, ['spec']);
}

import { hash } from 'node:crypto';
import { isJsonObject, type Json, type JsonObject } from '../../api/json.ts';
import { GROUP } from '../../api/names.ts';
import { canonicalJson } from '../../contract/canonical.ts';
import { FIELD_MANAGER } from '../../kube/client.ts';
import type { Manifest } from '../objects.ts';

const APPLIED_ANNOTATION = `${GROUP}/applied`;

/** Marks an object with a digest of itself, by which a later pass knows that nothing new is wanted. */
export function stamped<T extends Manifest>(object: T): T {
  const digest = hash('sha256', canonicalJson(object)).slice(0, 16);
  const annotations = { ...object.metadata.annotations, [APPLIED_ANNOTATION]: digest };
  return { ...object, metadata: { ...object.metadata, annotations } };
}

function ourFields({ metadata }: Manifest): JsonObject | undefined {
  return metadata.managedFields
    ?.filter(isJsonObject)
    .find(({ manager, operation }) => manager === FIELD_MANAGER && operation === 'Apply');
}

function isEmpty(value: Json | undefined): boolean {
  return value === undefined || value === null || (typeof value === 'object' && Object.keys(value).length === 0);
}

/** `key` names a list's item, by value (`v:"a"`) or by some of its fields (`k:{"name":"a"}`). */
function names(key: string, item: Json): boolean {
  if (key.startsWith('v:')) return key === `v:${JSON.stringify(item)}`;
  if (!key.startsWith('k:') || !isJsonObject(item)) return false;
  // A key's field that the item leaves out, such as a port's protocol, has its default.
  return Object.entries(JSON.parse(key.slice(2)) as JsonObject).every(
    ([name, value]) => (item[name] ?? value) === value,
  );
}

function owns(fields: Json | undefined, wanted: Json | undefined): boolean {
  if (isEmpty(wanted)) return true;
  if (!isJsonObject(fields)) return false;
  // A scalar, or something that is owned as a whole.
  if (isEmpty(fields)) return true;
  if (Array.isArray(wanted)) {
    return wanted.every((item) => Object.keys(fields).some((key) => names(key, item) && owns(fields[key], item)));
  }
  return isJsonObject(wanted) && Object.entries(wanted).every(([name, value]) => owns(fields[`f:${name}`], value));
}

/**
 * Whether applying `wanted` would change nothing. Values are not compared, since the API server and webhooks rewrite
 * them. Whoever edits or removes a field takes it from its manager, so it is enough that we still manage every one.
 */
export function isApplied(wanted: Manifest, live: Manifest): boolean {
  const { apiVersion: _apiVersion, kind: _kind, metadata, ...body } = wanted;
  const { labels, annotations, ownerReferences } = metadata;
  const ours = ourFields(live);
  return (
    live.metadata.annotations?.[APPLIED_ANNOTATION] === annotations?.[APPLIED_ANNOTATION] &&
    owns(ours?.fieldsV1, { ...body, metadata: { labels, annotations, ownerReferences } } as unknown as Json)
  );
}

import { isDeepStrictEqual } from 'node:util';
import { isExactNumber, isJsonObject, type Json, type JsonObject } from '../../api/json.ts';
import { withoutEmptyFields } from '../../api/nulls.ts';
import { parseResource } from '../../api/parse.ts';
import { draftOf } from '../../contract/schema-drafts.ts';
import { decodeExactly } from '../../kube/wire.ts';
import type { Stored } from '../objects.ts';

/** Client-side `kubectl apply` keeps the manifest here, whole, while its patch drops nulls and rounds integers. */
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

const SCHEMA_FIELDS = ['inputSchema', 'outputSchema'];
const { keywords } = draftOf({}, '');

function mapValues(object: JsonObject, change: (value: Json, key: string) => Json): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

/** What is left of a value after a merge patch. */
function patched(value: Json): Json {
  if (isExactNumber(value)) return Number(value.rawJSON);
  if (Array.isArray(value)) return value.map(patched);
  if (!isJsonObject(value)) return value;
  return mapValues(Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null)), patched);
}

/** Takes the applied form wherever only a patch's losses tell the two apart. Any other difference is a later edit. */
function restored(stored: Json, applied: Json | undefined): Json {
  if (applied === undefined) return stored;
  if (!isJsonObject(stored) || !isJsonObject(applied)) {
    return isDeepStrictEqual(patched(stored), patched(applied)) ? applied : stored;
  }
  const nulls = Object.entries(applied).filter(([, value]) => value === null);
  return {
    ...Object.fromEntries(nulls),
    ...mapValues(stored, (value, key) => restored(value, Object.hasOwn(applied, key) ? applied[key] : undefined)),
  };
}

/** A server-side apply stores null for a mapping that it empties. Where a schema must stand, null can be nothing else. */
function refilled(schema: Json): Json {
  if (!isJsonObject(schema)) return schema ?? {};
  return mapValues(schema, (value, keyword) => {
    const holds = keywords.get(keyword);
    if (holds === 'schema') return refilled(value);
    if (holds !== 'map' && keyword !== 'dependentRequired') return value;
    return isJsonObject(value) ? mapValues(value, refilled) : (value ?? {});
  });
}

/** With its defaults filled in, as they are in the stored spec. */
function lastAppliedSpec({ kind, metadata }: Stored): JsonObject | undefined {
  const text = metadata.annotations?.[LAST_APPLIED];
  const manifest = text && decodeExactly<Json>(Buffer.from(text));
  const parsed = manifest ? parseResource(withoutEmptyFields(kind, manifest)) : undefined;
  return parsed && 'resource' in parsed ? (parsed.resource.spec as JsonObject) : undefined;
}

/** Undoes what applying did to a spec, so that the cluster reads a manifest as `skillgate dev` does. */
export function asApplied(stored: Stored): Stored {
  if (!stored.spec) return stored;
  const isUpdated = (stored.metadata.generation ?? 1) > 1;
  const spec = mapValues(stored.spec, (value, key) =>
    isUpdated && SCHEMA_FIELDS.includes(key) ? refilled(value) : value,
  );
  return { ...stored, spec: restored(spec, lastAppliedSpec(stored)) as JsonObject };
}

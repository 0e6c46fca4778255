import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isJsonObject, type Json, type JsonObject } from './json.ts';
import { fileFault, type Locate, type LocatedFault } from './located.ts';
import { findFiles, readText } from './manifest-files.ts';
import { GROUP } from './names.ts';
import { guess } from './nearest.ts';
import { nullFaults, withoutEmptyFields } from './nulls.ts';
import { fieldAt } from './openapi.ts';
import { paced } from './paced.ts';
import { isKind, parseResource, parseWith } from './parse.ts';
import { plainFormatOf, translate, type PlainFormat } from './plain.ts';
import { messageOf } from './problem.ts';
import type { Fault, Resource } from './resources.ts';
import { secretSchema, type LoadedSecret } from './secrets.ts';
import { readDocuments, type YamlDocument } from './yaml-documents.ts';

export { formatFault, type LocatedFault } from './located.ts';
export type { LoadedSecret } from './secrets.ts';

export interface Loaded {
  readonly resource: Resource;
  /** The resource without its defaults: what its author wrote, or what a plain file comes to. */
  readonly written: JsonObject;
  readonly file: string;
  readonly locate: Locate;
  /** Set for a plain file. A `chain` has a stand-in for each schema that is still to be inferred. */
  readonly format?: PlainFormat;
  /** Set for a plain file that does not say how it runs. Its `container` is a stand-in. */
  readonly lacksWorkload?: boolean;
}

export interface Manifests {
  readonly resources: Loaded[];
  readonly secrets: LoadedSecret[];
  readonly faults: LocatedFault[];
}

/** What each file came to at the last load. A file whose text is the same gives the same objects again. */
export type FileCache = Map<string, { readonly text: string; readonly found: Manifests }>;

type Source = Pick<YamlDocument, 'value' | 'doubts' | 'locate'>;

/** Most JSON files in a project are data or settings, and some of those are not even JSON. */
const MENTIONS_SKILLS = /skillgate\.dev|"(kind|skill|skill_id|input_schema)"/;

/** A near miss counts, so that a slip in `kind` or `apiVersion` does not hide a resource. */
function isOurs({ apiVersion, kind }: JsonObject): boolean {
  const group = typeof apiVersion === 'string' && apiVersion.includes('/') ? apiVersion.split('/')[0] : undefined;
  if (group !== undefined && guess(group, [GROUP])) return true;
  return isKind(kind) && !group?.includes('.');
}

function itemsOf({ value, doubts, locate }: Source): Source[] | undefined {
  if (!isJsonObject(value) || !Array.isArray(value.items)) return undefined;
  if (typeof value.kind !== 'string' || !value.kind.endsWith('List')) return undefined;
  const byItem = Map.groupBy(doubts, ({ path }) => (path[0] === 'items' ? path[1] : undefined));
  return value.items.map((item, index) => ({
    value: item,
    doubts: (byItem.get(index) ?? []).map((doubt) => ({ ...doubt, path: doubt.path.slice(2) })),
    locate: (fault) => locate({ ...fault, path: ['items', index, ...fault.path] }),
  }));
}

function addResource(
  found: Manifests,
  loaded: Omit<Loaded, 'resource'>,
  earlier: readonly Fault[],
  standIns: JsonObject = {},
): void {
  const { written, locate } = loaded;
  const parsed = parseResource(
    isJsonObject(written.spec) ? { ...written, spec: { ...standIns, ...written.spec } } : written,
  );
  const faults = earlier.length > 0 || 'resource' in parsed ? earlier : parsed.faults;
  for (const fault of faults) found.faults.push(locate(fault));
  if ('resource' in parsed && faults.length === 0) found.resources.push({ ...loaded, resource: parsed.resource });
}

function addManifest(found: Manifests, file: string, source: Source): void {
  const { value, doubts, locate } = source;
  if (!isJsonObject(value)) return;
  const { kind } = value;
  const items = itemsOf(source);
  if (items) {
    for (const item of items) addManifest(found, file, item);
  } else if (kind === 'Secret' && value.apiVersion === 'v1') {
    const parsed = parseWith(secretSchema, value);
    if ('resource' in parsed) found.secrets.push(parsed.resource);
    else found.faults.push(...parsed.faults.map(locate));
  } else if (isOurs(value) && isKind(kind)) {
    const written = withoutEmptyFields(kind, value) as JsonObject;
    const harmful = doubts.filter(
      ({ path, isBooleanWord }) => !isBooleanWord || fieldAt(kind, path)?.type !== 'boolean',
    );
    addResource(found, { written, file, locate }, [...harmful, ...nullFaults(written)]);
  } else if (isOurs(value)) {
    addResource(found, { written: value, file, locate }, []);
  }
}

/** Takes the sandbox source from the `skill.js` or `skill.ts` beside a plain file that names no other workload. */
async function withSource(file: string, spec: JsonObject): Promise<JsonObject> {
  const sandbox: Json = spec.sandbox ?? {};
  if (spec.container || spec.endpoint || !isJsonObject(sandbox) || sandbox.source) return spec;
  const [path, other] = ['skill.js', 'skill.ts'].map((name) => join(dirname(file), name)).filter(existsSync);
  if (other) throw new Error('has both skill.js and skill.ts beside it: keep one');
  if (!path) return spec;
  const source = await readText(path).catch((error: unknown) => {
    throw new Error(`${path} ${messageOf(error)}`);
  });
  // As in a YAML block, so that a checkout with CRLF makes the same revision.
  return { ...spec, sandbox: { ...sandbox, source: source.replaceAll('\r\n', '\n') } };
}

async function addPlain(found: Manifests, file: string, document: YamlDocument, format: PlainFormat): Promise<void> {
  const translation = translate(format, document.value as JsonObject, document.textAt(['version']));
  const locate: Locate = (fault) => document.locate(translation.retell(fault));
  const manifest = withoutEmptyFields(translation.manifest.kind, translation.manifest) as typeof translation.manifest;
  const spec = format === 'chain' ? manifest.spec : await withSource(file, manifest.spec);
  const lacksWorkload = format !== 'chain' && !spec.container && !spec.sandbox && !spec.endpoint;
  const standIns: JsonObject = {
    ...(format === 'chain' && { inputSchema: {}, outputSchema: {} }),
    ...(lacksWorkload && { container: { image: 'none' } }),
  };
  const faults = [...document.doubts.filter(({ path }) => path[0] !== 'version'), ...translation.faults];
  addResource(found, { written: { ...manifest, spec }, file, locate, format, lacksWorkload }, faults, standIns);
}

async function parseFile(file: string, text: string, isNamed: boolean): Promise<Manifests> {
  if (!isNamed && file.endsWith('.json') && !MENTIONS_SKILLS.test(text))
    return { resources: [], secrets: [], faults: [] };
  const { documents, faults } = readDocuments(file, text);
  const found: Manifests = { resources: [], secrets: [], faults };
  const locatorOf = lateLocators(file, text);
  for (const [index, document] of documents.entries()) {
    const value = document.value as JsonObject;
    const format = 'apiVersion' in value || 'kind' in value ? undefined : plainFormatOf(file, value);
    if (format) await addPlain(found, file, document, format);
    else addManifest(found, file, { ...document, locate: locatorOf(index) });
  }
  return found;
}

/** A YAML tree is many times the size of its text, and most files have no fault, so it is made again for the first. */
function lateLocators(file: string, text: string): (index: number) => Locate {
  let documents: YamlDocument[] | undefined;
  return (index) => (fault) => (documents ??= readDocuments(file, text).documents)[index]!.locate(fault);
}

/** A plain file may take its source from a file beside it, so its own text does not settle what it comes to. */
function isSettledByText({ resources, faults }: Manifests): boolean {
  const looksBeside = ({ format, lacksWorkload, resource }: Loaded): boolean =>
    format !== undefined && (lacksWorkload === true || 'sandbox' in resource.spec);
  return faults.length === 0 && !resources.some(looksBeside);
}

/** Reads manifests and plain files. Other documents are passed over, and a bad one never affects the rest. */
export async function loadManifests(paths: readonly string[], cache: FileCache = new Map()): Promise<Manifests> {
  const { files, faults } = findFiles(paths);
  const named = new Set(paths);
  const earlier = new Map(cache);
  const parts: Manifests[] = [{ resources: [], secrets: [], faults }];
  cache.clear();
  await paced(files, async (file) => {
    try {
      const [text, known] = [await readText(file), earlier.get(file)];
      const last = known?.text === text ? known : { text, found: await parseFile(file, text, named.has(file)) };
      if (isSettledByText(last.found)) cache.set(file, last);
      parts.push(last.found);
    } catch (error) {
      parts.push({ resources: [], secrets: [], faults: [fileFault(file, messageOf(error))] });
    }
  });
  return {
    resources: parts.flatMap((part) => part.resources),
    secrets: parts.flatMap((part) => part.secrets),
    faults: parts.flatMap((part) => part.faults),
  };
}

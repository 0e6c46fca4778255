import { isJsonObject, type Json, type JsonObject } from '../api/json.ts';
import { type Draft, draftOf } from '../contract/schema-drafts.ts';
import { KEPT_BESIDE_REF, type Place, SchemaIndex } from '../contract/schema-index.ts';
import { mapMembers, pointerTo, stepsOf } from '../contract/values.ts';

export interface PortableSchema {
  readonly root: JsonObject;
  /** All that `root` refers to. The reference to each is the prefix followed by its name. */
  readonly definitions: ReadonlyMap<string, JsonObject>;
}

type Adjust = (node: JsonObject) => void;

const REFERENCES = ['$ref', '$dynamicRef', '$recursiveRef'];
const ANNOTATIONS = new Set(['title', 'examples', 'readOnly', 'deprecated', 'contentEncoding', 'contentMediaType']);

/**
 * Restates an admitted schema of any draft as 2020-12 that means the same wherever it is embedded. Unlike the form that
 * the gateway enforces, it keeps the author's names and annotations. Keywords that the gateway ignores are left out,
 * since other validators may obey them or refuse them. `adjust` may change each finished subschema.
 */
export function portableSchema(schema: JsonObject, prefix: string, adjust?: Adjust): PortableSchema {
  return new Restater(schema, prefix, adjust).restate();
}

class Restater {
  readonly #schema: JsonObject;
  readonly #prefix: string;
  readonly #adjust: Adjust | undefined;
  readonly #draft: Draft;
  readonly #names = new Map<Place, string>();
  readonly #taken = new Set<string>();
  /** Made only for a schema that has references. */
  #index: SchemaIndex | undefined;

  constructor(schema: JsonObject, prefix: string, adjust: Adjust | undefined) {
    this.#adjust = adjust;
    this.#schema = schema;
    this.#prefix = prefix;
    this.#draft = draftOf(schema, '');
  }

  restate(): PortableSchema {
    const root = this.#node(this.#schema, '');
    const definitions = new Map<string, JsonObject>();
    // The map grows as the definitions' own references are met.
    for (const [{ schema, pointer }, name] of this.#names) definitions.set(name, this.#node(schema, pointer));
    return { root, definitions };
  }

  #node(schema: Json, pointer: string): JsonObject {
    if (!isJsonObject(schema)) return schema ? {} : { not: {} };
    const onlyRefers = this.#draft.name === 'draft-07' && schema.$ref !== undefined;
    const node: JsonObject = {};
    for (const [keyword, value] of Object.entries(schema)) {
      if (onlyRefers && !KEPT_BESIDE_REF.has(keyword) && !ANNOTATIONS.has(keyword)) continue;
      const restated = this.#keyword(keyword, value, pointer);
      if (restated !== undefined) node[keyword] = restated;
    }
    modernise(node, schema);
    for (const keyword of REFERENCES) {
      const reference = schema[keyword];
      if (typeof reference !== 'string' || !this.#draft.keywords.has(keyword)) continue;
      const link = { $ref: this.#prefix + this.#nameOf(this.#resolve(pointer, keyword, reference)) };
      if (node.$ref) conjoin(node, link);
      else Object.assign(node, link);
    }
    this.#adjust?.(node);
    return node;
  }

  #keyword(keyword: string, value: Json, pointer: string): Json | undefined {
    const holds = this.#draft.keywords.get(keyword);
    if (keyword === 'pattern') return unicodePattern(value as string);
    if (holds === 'value' || ANNOTATIONS.has(keyword)) return value;
    if (holds === undefined || holds === 'other' || keyword === '$defs' || keyword === 'definitions') return undefined;
    const at = pointerTo(pointer, keyword);
    if (Array.isArray(value)) return value.map((item, index) => this.#node(item, pointerTo(at, index)));
    // Only here is a boolean schema known to every consumer.
    if (keyword === 'additionalProperties' && typeof value === 'boolean') return value;
    if (holds === 'schema') return this.#node(value, at);
    const members = mapMembers(value as JsonObject, (member, key) =>
      Array.isArray(member) ? member : this.#node(member, pointerTo(at, key)),
    );
    if (keyword !== 'patternProperties') return members;
    return Object.fromEntries(Object.entries(members).map(([key, member]) => [unicodePattern(key), member]));
  }

  /** A dynamic reference is fixed to the root's anchor, which is the outermost wherever the root declares one. */
  #resolve(pointer: string, keyword: string, reference: string): Place {
    const index = (this.#index ??= new SchemaIndex(this.#schema));
    const place = index.resolve(index.at(pointer), keyword, reference);
    const anchor = reference.split('#')[1] ?? '';
    const isDynamic = keyword !== '$ref' && place.resource.dynamicAnchors.get(anchor) === place;
    return (isDynamic && index.at('').resource.dynamicAnchors.get(anchor)) || place;
  }

  #nameOf(place: Place): string {
    const known = this.#names.get(place);
    if (known !== undefined) return known;
    const stem =
      stepsOf(place.pointer)
        .at(-1)
        ?.replaceAll(/[^\w-]/g, '_') || 'root';
    let name = stem;
    for (let count = this.#taken.size; this.#taken.has(name); count++) name = `${stem}${count}`;
    this.#taken.add(name);
    this.#names.set(place, name);
    return name;
  }
}

export function conjoin(node: JsonObject, part: JsonObject): void {
  node.allOf = [...((node.allOf ?? []) as Json[]), part];
}

function modernise(node: JsonObject, schema: JsonObject): void {
  if (node.type && schema.nullable === true) node.type = [...new Set([node.type, 'null'].flat())];
  if (schema.example !== undefined) node.examples ??= [schema.example];
  if (Array.isArray(node.items)) {
    node.prefixItems = node.items;
    if (node.additionalItems) node.items = node.additionalItems;
    else delete node.items;
  }
  for (const [key, rule] of Object.entries(node.dependencies ?? {})) {
    conjoin(node, { [Array.isArray(rule) ? 'dependentRequired' : 'dependentSchemas']: { [key]: rule } });
  }
  if (node.additionalItems) delete node.additionalItems;
  if (node.dependencies) delete node.dependencies;
  if (Array.isArray(node.enum) && node.enum.length === 0) {
    delete node.enum;
    conjoin(node, { not: {} });
  }
  // A validator of draft-07 skips `prefixItems`, and would hold the whole list to `items`.
  if (node.prefixItems && node.items) {
    conjoin(node, { prefixItems: (node.prefixItems as Json[]).map(() => ({})), unevaluatedItems: node.items });
    delete node.items;
  }
}

/** Validators compile patterns in Unicode mode, which refuses needless escapes such as `\:`. */
function unicodePattern(pattern: string): string {
  return pattern.replaceAll(/\\(.)/gs, (escape, character: string) =>
    /[ !"#%&',:;<=>@_`~-]/.test(character) ? `\\x${character.charCodeAt(0).toString(16)}` : escape,
  );
}

import { isJsonObject, type Json, type JsonObject } from '../../api/json.ts';
import { numberOf } from '../../contract/numbers.ts';
import { draftOf } from '../../contract/schema-drafts.ts';
import { mapMembers, memberOf } from '../../contract/values.ts';
import { quote } from '../../contract/wording.ts';
import type { OpenApiDocument } from './openapi-document.ts';
import { keepsPattern } from './patterns.ts';
import { listAt, objectAt, textAt } from './source.ts';

const KEYWORDS = draftOf({}, '').keywords;
const LIMIT = /^(minimum|maximum|exclusiveM(in|ax)imum|multipleOf|(min|max)(Length|Items|Properties))$/;
const BESIDE_REF = new Set(['description', 'writeOnly']);
/** Examples are not among these, since people paste real keys into them. */
const ANNOTATIONS = new Set(['title', 'deprecated', 'contentEncoding', 'contentMediaType']);

/** 3.0 makes a bound exclusive with a flag. */
function moveBounds(schema: JsonObject): void {
  for (const [flag, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    const [isExclusive, value] = [schema[flag], schema[bound]];
    if (typeof isExclusive !== 'boolean') continue;
    delete schema[flag];
    if (!isExclusive || value === undefined) continue;
    schema[flag] = value;
    delete schema[bound];
  }
}

/** A discriminator tells apart branches that overlap, which oneOf by itself would refuse. */
function allowOverlap(schema: JsonObject): void {
  if (!schema.oneOf || schema.anyOf) return;
  schema.anyOf = schema.oneOf;
  delete schema.oneOf;
}

/** The gateway would fill a `default` in, and a PATCH would then overwrite what the caller left alone. */
function tellDefault(schema: JsonObject, { default: value = null, format, writeOnly }: JsonObject): void {
  if (value === null || format === 'password' || writeOnly) return;
  schema.description = `${textAt(schema, 'description')?.trim() ?? ''} Default: ${quote(value)}.`.trim();
}

function orNull(schema: JsonObject): JsonObject {
  const { description, ...rest } = schema;
  if (['$ref', 'allOf', 'anyOf', 'oneOf', 'not', 'const'].some((keyword) => keyword in schema))
    return { ...(description !== undefined && { description }), anyOf: [rest, { type: 'null' }] };
  const { type, enum: values } = schema;
  return {
    ...schema,
    ...(type !== undefined && { type: [...new Set([type, 'null'].flat())] }),
    ...(Array.isArray(values) && !values.includes(null) && { enum: [...values, null] }),
  };
}

/** Restates a document's schemas as one JSON Schema 2020-12 that stands alone, for a request or for a response. */
export class SchemaWriter {
  /** What the document says and the result does not enforce. */
  readonly omissions = new Set<string>();
  readonly #document: OpenApiDocument;
  readonly #isRequest: boolean;
  readonly #names = new Map<string, string>();
  readonly #taken = new Set<string>();

  constructor(document: OpenApiDocument, direction: 'request' | 'response') {
    this.#document = document;
    this.#isRequest = direction === 'request';
  }

  /** `absent` names the properties that a surrounding `allOf` has ruled out for this direction. */
  convert(source: Json | undefined, absent: ReadonlySet<string> = new Set()): JsonObject {
    if (!isJsonObject(source)) return source === false ? { not: {} } : {};
    const unsent = new Set([...absent, ...this.#unsentIn(source)]);
    const reference = textAt(source, '$ref');
    const schema: JsonObject = reference === undefined ? {} : { $ref: `#/$defs/${this.#nameOf(reference)}` };
    for (const [keyword, value] of Object.entries(source)) {
      if (reference !== undefined && this.#document.isVersion30 && !BESIDE_REF.has(keyword)) continue;
      const converted = this.#keyword(keyword, value, unsent);
      if (converted !== undefined) schema[keyword] = converted;
    }
    moveBounds(schema);
    if (source.discriminator) allowOverlap(schema);
    if (this.#isRequest) tellDefault(schema, source);
    return source.nullable === true ? orNull(schema) : schema;
  }

  /** Adds the definitions that everything converted so far needs. */
  finish(root: JsonObject): JsonObject {
    const definitions: [string, Json][] = [];
    // The map grows as the definitions' own references are met.
    for (const [reference, name] of this.#names)
      definitions.push([name, this.convert(this.#document.target(reference))]);
    return definitions.length > 0 ? { ...root, $defs: Object.fromEntries(definitions) } : root;
  }

  #keyword(keyword: string, value: Json, unsent: ReadonlySet<string>): Json | undefined {
    if (keyword === '$dynamicRef') throw new Error('it uses $dynamicRef');
    if (['default', '$defs', 'definitions'].includes(keyword)) return undefined;
    // In YAML, an unquoted null among the types is not the word.
    if (keyword === 'type') return Array.isArray(value) ? value.map((type) => type ?? 'null') : (value ?? 'null');
    if (value === null) return keyword === 'const' ? null : undefined;
    if (keyword === 'required') {
      const names = Array.isArray(value)
        ? value.map((name) => (typeof name === 'string' ? name : JSON.stringify(name)))
        : [];
      return names.length > 0 ? [...new Set(names)].filter((name) => !unsent.has(name)) : undefined;
    }
    if (keyword === 'pattern') return keepsPattern(value, this.omissions) ? value : undefined;
    if (LIMIT.test(keyword) && typeof value === 'string' && /^-?\d/.test(value)) return numberOf(value) ?? value;
    return this.#subschemas(keyword, value, unsent);
  }

  #subschemas(keyword: string, value: Json, unsent: ReadonlySet<string>): Json | undefined {
    const convert = (member: Json): Json =>
      typeof member === 'boolean' || Array.isArray(member) ? member : this.convert(member);
    switch (KEYWORDS.get(keyword)) {
      case 'schema':
        return convert(value);
      case 'list':
        return Array.isArray(value)
          ? value.map((item) => this.convert(item, keyword === 'prefixItems' ? undefined : unsent))
          : value;
      case 'map': {
        if (!isJsonObject(value)) return value;
        // A response keeps its writeOnly fields, so that one which does turn up is redacted in the audit log.
        const isKept = (name: string): boolean => keyword !== 'properties' || !this.#isRequest || !unsent.has(name);
        return mapMembers(Object.fromEntries(Object.entries(value).filter(([name]) => isKept(name))), convert);
      }
      case 'value':
        return value;
      default:
        return ANNOTATIONS.has(keyword) ? value : undefined;
    }
  }

  /** The properties that do not travel in this direction, among all the schemas that apply with `source`. */
  #unsentIn(source: JsonObject): string[] {
    const flag = this.#isRequest ? 'readOnly' : 'writeOnly';
    const isFlagged = (property: Json): boolean =>
      this.#conjuncts(property).some((part) => memberOf(part, flag) === true);
    if (!source.properties && !source.required && !source.allOf) return [];
    const properties = this.#conjuncts(source).flatMap((part) => Object.entries(objectAt(part, 'properties')));
    return properties.filter(([, property]) => isFlagged(property)).map(([name]) => name);
  }

  #conjuncts(source: Json): Json[] {
    const parts = new Set([source]);
    for (const part of parts) {
      const reference = textAt(part, '$ref');
      if (reference !== undefined) parts.add(this.#document.target(reference));
      for (const branch of listAt(part, 'allOf')) parts.add(branch);
    }
    return [...parts];
  }

  #nameOf(reference: string): string {
    let name = this.#names.get(reference);
    if (name !== undefined) return name;
    name = reference.slice(reference.lastIndexOf('/') + 1).replaceAll(/[^\w.-]/g, '_');
    while (this.#taken.has(name)) name += '_';
    this.#taken.add(name);
    this.#names.set(reference, name);
    return name;
  }
}

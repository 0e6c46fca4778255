import { isJsonObject, type Json, type JsonObject } from '../../api/json.ts';
import { mapMembers } from '../../contract/values.ts';
import { conjoin } from '../portable-schema.ts';

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));
const UNCHANGED = words(`title description default format readOnly writeOnly deprecated multipleOf minimum maximum
  minLength maxLength pattern minItems maxItems uniqueItems minProperties maxProperties enum`);
const HARMLESS_TO_LOSE = words('contentEncoding contentMediaType');
const RESPELLED: Record<string, (value: Json, schema: JsonObject) => JsonObject | undefined> = {
  type: (value) => typesFor30([value].flat() as string[]),
  const: (value) => ({ enum: [value] }),
  required: (value) => ((value as Json[]).length > 0 ? { required: value } : undefined),
  examples: (value) => (Array.isArray(value) && value[0] !== undefined ? { example: value[0] } : undefined),
  exclusiveMinimum: (value, { minimum }) => beside(minimum, { minimum: value, exclusiveMinimum: true }),
  exclusiveMaximum: (value, { maximum }) => beside(maximum, { maximum: value, exclusiveMaximum: true }),
};

/**
 * Restates a portable schema in the dialect of OpenAPI 3.0. A rule that the dialect cannot express is left out, so the
 * result may accept more than the gateway does, and never less.
 */
export function schemaFor30(schema: JsonObject): JsonObject {
  return new Downgrade().of(schema);
}

class Downgrade {
  /** Counts what was left out, and references, whose targets may have lost something too. */
  #losses = 0;

  of(schema: JsonObject): JsonObject {
    const node: JsonObject = {};
    const parts = Object.entries(schema)
      .map(([keyword, value]) => this.#keyword(keyword, value, schema))
      .filter((part) => part !== undefined);
    for (const part of parts) {
      // Keywords beside `$ref` count for nothing in this dialect.
      const clashes = (part.$ref && parts.length > 1) || Object.keys(part).some((key) => key in node);
      if (part.allOf) for (const each of part.allOf as JsonObject[]) conjoin(node, each);
      else if (clashes) conjoin(node, part);
      else Object.assign(node, part);
    }
    if (node.type === 'array') node.items ??= {};
    return node;
  }

  #keyword(keyword: string, value: Json, schema: JsonObject): JsonObject | undefined {
    if (UNCHANGED.has(keyword)) return { [keyword]: value };
    const respell = RESPELLED[keyword];
    if (respell) return respell(value, schema);
    const before = this.#losses;
    const all = (): JsonObject[] => (value as JsonObject[]).map((each) => this.of(each));
    switch (keyword) {
      case 'properties':
        return { properties: mapMembers(value as Record<string, JsonObject>, (each) => this.of(each)) };
      case 'items':
        return { items: this.of(value as JsonObject) };
      case 'allOf':
      case 'anyOf':
        return { [keyword]: all() };
      case 'oneOf': {
        // Loosened branches may overlap.
        const branches = all();
        return this.#losses === before ? { oneOf: branches } : { anyOf: branches };
      }
      case 'not': {
        const not = this.of(value as JsonObject);
        return this.#losses === before ? { not } : undefined;
      }
      case 'additionalProperties':
        if (!schema.patternProperties) return { [keyword]: isJsonObject(value) ? this.of(value) : value };
    }
    if (!HARMLESS_TO_LOSE.has(keyword)) this.#losses++;
    return keyword === '$ref' ? { $ref: value } : undefined;
  }
}

function beside(inclusiveBound: Json | undefined, bound: JsonObject): JsonObject {
  return inclusiveBound === undefined ? bound : { allOf: [bound] };
}

function typesFor30(names: readonly string[]): JsonObject {
  const nullable: JsonObject = names.includes('null') ? { nullable: true } : {};
  const types = names.filter((name) => name !== 'null');
  if (types.length === 0) return { type: 'string', ...nullable, enum: [null] };
  if (types.length === 1) return { type: types[0] as string, ...nullable };
  return { anyOf: types.map((type) => ({ type, ...nullable, ...(type === 'array' && { items: {} }) })) };
}

import { isExactNumber, isJsonObject, type Json, type JsonObject } from '../api/json.ts';

/** What a schema plainly says of a value. Wherever it is not plain, nothing is assumed, and each call is checked. */
export interface Shape {
  readonly schema: JsonObject;
  /** The schema that `$ref`s start from. */
  readonly root: JsonObject;
}

export const ANY: Shape = { schema: {}, root: {} };

const MAX_HOPS = 8;
const OPENING_KEYWORDS = [
  'patternProperties',
  'allOf',
  'anyOf',
  'oneOf',
  'if',
  'dependentSchemas',
  'dependencies',
  '$ref',
];

function pointedAt(root: JsonObject, reference: string): Json | undefined {
  const parts = reference
    .split('/')
    .slice(1)
    .map((part) => part.replaceAll('~1', '/').replaceAll('~0', '~'));
  return parts.reduce<Json | undefined>((node, part) => (isJsonObject(node) ? node[part] : undefined), root);
}

function within(root: JsonObject, node: Json | undefined, hops: number = 0): Shape {
  if (!isJsonObject(node)) return ANY;
  const { $ref, ...siblings } = node;
  if (typeof $ref !== 'string' || !/^#(\/|$)/.test($ref) || 'properties' in node || hops === MAX_HOPS)
    return { schema: node, root };
  const target = within(root, pointedAt(root, $ref), hops + 1).schema;
  return { schema: Object.keys(siblings).length > 0 ? { ...target, ...siblings } : target, root };
}

export function shapeOf(schema: JsonObject): Shape {
  return within(schema, schema);
}

export function typeOfValue(value: Json): string {
  if (value === null) return 'null';
  if (isExactNumber(value)) return 'number';
  if (typeof value === 'number') return Number.isInteger(value) ? 'integer' : 'number';
  return Array.isArray(value) ? 'array' : typeof value;
}

function ownTypes({ type, nullable, enum: choices }: JsonObject): string[] | undefined {
  if (type !== undefined) return [...([type].flat() as string[]), ...(nullable === true ? ['null'] : [])];
  return Array.isArray(choices) ? choices.map(typeOfValue) : undefined;
}

/** The JSON types that a value may have, if the schema limits them. */
export function typesOf({ schema, root }: Shape): string[] | undefined {
  const branches = schema.anyOf ?? schema.oneOf;
  const lists =
    schema.type === undefined && Array.isArray(branches)
      ? branches.map((branch) => ownTypes(within(root, branch).schema))
      : [ownTypes(schema)];
  return lists.every((list) => list !== undefined) ? [...new Set(lists.flat())] : undefined;
}

export function fieldsOf({ schema }: Shape): string[] {
  return isJsonObject(schema.properties) ? Object.keys(schema.properties) : [];
}

/** Required fields that no default fills in. */
export function neededBy(shape: Shape): string[] {
  const { required } = shape.schema;
  return Array.isArray(required)
    ? (required as string[]).filter((key) => !('default' in memberOf(shape, key).schema))
    : [];
}

/** Whether the schema lists its fields and says nothing of further ones, or forbids them. */
export function listsAllFields({ schema }: Shape): boolean {
  const further = schema.additionalProperties ?? schema.unevaluatedProperties ?? false;
  return isJsonObject(schema.properties) && further === false && !OPENING_KEYWORDS.some((keyword) => keyword in schema);
}

export function declares(shape: Shape, key: string): boolean {
  const { properties, required } = shape.schema;
  return (
    (isJsonObject(properties) && Object.hasOwn(properties, key)) || (Array.isArray(required) && required.includes(key))
  );
}

export function memberOf({ schema, root }: Shape, key: string | number): Shape {
  if (typeof key === 'number') return schema.prefixItems ? ANY : within(root, schema.items);
  if (isJsonObject(schema.properties) && Object.hasOwn(schema.properties, key))
    return within(root, schema.properties[key]);
  return schema.patternProperties ? ANY : within(root, schema.additionalProperties);
}

import type { Json } from '../api/json.ts';
import { isInteger, isNumeric } from './numbers.ts';
import { conjunctsOf, NOTHING, type SchemaNode, type TypeName } from './schema-node.ts';
import { typeOf } from './values.ts';

export const ALL_TYPES: readonly TypeName[] = ['null', 'boolean', 'integer', 'number', 'string', 'array', 'object'];

const known = new WeakMap<SchemaNode, readonly TypeName[]>();

export function typeNameOf(value: Json): TypeName {
  return isNumeric(value) && isInteger(value) ? 'integer' : typeOf(value);
}

/** The types that a node may accept. `number` stands for fractions here, and comes with `integer` where both pass. */
export function typesIn(node: SchemaNode): readonly TypeName[] {
  let types = known.get(node);
  if (types) return types;
  const limits = [
    ownTypes(node),
    ...conjunctsOf(node).map(typesIn),
    ...[node.anyOf, node.oneOf].map((branches) => branches?.flatMap(typesIn) ?? ALL_TYPES),
  ];
  types = ALL_TYPES.filter((type) => limits.every((limit) => limit.includes(type)));
  known.set(node, types);
  return types;
}

/** The types that a node's own keywords leave open. */
export function ownTypes(node: SchemaNode): readonly TypeName[] {
  if (node[NOTHING]) return [];
  const named = node.type?.includes('number') ? [...node.type, 'integer' as const] : (node.type ?? ALL_TYPES);
  const listed = listedValues(node)?.map(typeNameOf);
  return listed ? named.filter((type) => listed.includes(type)) : named;
}

export function listedValues(node: SchemaNode): readonly Json[] | undefined {
  return node.const === undefined ? node.enum : [node.const];
}

/** The subschemas that must apply to any valid value of a type, such as the only object among `anyOf`. */
export function certainFor(type: TypeName, node: SchemaNode): SchemaNode[] {
  const fitting = [node.anyOf, node.oneOf].map((branches = []) =>
    branches.filter((branch) => typesIn(branch).includes(type)),
  );
  return [...conjunctsOf(node), ...fitting.filter((branches) => branches.length === 1).flat()];
}

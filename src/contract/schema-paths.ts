import type { JsonObject } from '../api/json.ts';
import { withinBudget } from './budget.ts';
import { linkSchema } from './schema-link.ts';
import {
  branchesOf,
  childrenAt,
  isPlainObject,
  NOTHING,
  reach,
  type SchemaNode,
  subschemasOf,
  type TypeName,
} from './schema-node.ts';
import { ALL_TYPES, certainFor, typesIn } from './schema-shapes.ts';
import type { Step } from './values.ts';

export type { TypeName };

/**
 * The schema of the value at `path`, standing alone with the `$defs` that it needs. It is `{}` where `root` leaves the
 * value unconstrained, and undefined for an unknown field: one that is forbidden, or absent from a list of `properties`.
 */
export function schemaAt(root: JsonObject, path: readonly Step[]): JsonObject | undefined {
  const linked = linkSchema(root);
  const node = withinBudget(path, () =>
    path.reduce<SchemaNode | undefined>((at, step) => at && stepInto(at, step), linked.root),
  );
  if (!node) return undefined;
  const needed = new Set(
    reach([node], (part) => [...subschemasOf(part), part.not ?? part, part.propertyNames ?? part]),
  );
  const definitions = [...linked.definitions.entries()].filter(([, definition]) => needed.has(definition));
  return (definitions.length > 0 ? { ...node, $defs: Object.fromEntries(definitions) } : node) as JsonObject;
}

/** The types that a schema allows, or undefined if it allows any. Where `number` is allowed, `integer` is listed too. */
export function typesOf(schema: JsonObject): ReadonlySet<TypeName> | undefined {
  const types = typesIn(linkSchema(schema).root);
  return types.length === ALL_TYPES.length ? undefined : new Set(types);
}

function stepInto(node: SchemaNode, step: Step): SchemaNode | undefined {
  const types = typesIn(node);
  const type = typeof step === 'number' && types.includes('array') ? 'array' : 'object';
  if (!types.includes(type)) return undefined;
  const key = type === 'array' ? step : String(step);
  const certain = reach([node], (part) => certainFor(type, part));
  const children = certain.flatMap((part) => childrenAt(part, key));
  if (children.some((child) => child[NOTHING])) return undefined;
  if (children.length > 0) return children.length === 1 ? children[0] : { allOf: children };
  const branches = reach([node], branchesOf);
  const possible = branches.flatMap((part) => childrenAt(part, key)).filter((child) => !child[NOTHING]);
  if (possible.length > 0) return possible.length === 1 ? possible[0] : { anyOf: possible };
  if (type === 'array' || branches.some((part) => part.required?.includes(String(step)))) return {};
  return certain.some((part) => isPlainObject(part) || part.unevaluatedProperties?.[NOTHING]) ? undefined : {};
}

import { withinBudget } from './budget.ts';
import { branchesOf, childrenAt, isPlainObject, NOTHING, reach, type SchemaNode } from './schema-node.ts';
import { certainFor, typesIn } from './schema-shapes.ts';
import type { Step } from './values.ts';

/**
 * The schema of the value at `path`. It is `{}` where `root` leaves the value unconstrained, and undefined for an unknown
 * field: one that is forbidden, or absent from a list of `properties`.
 */
export function schemaAt(root: SchemaNode, path: readonly Step[]): SchemaNode | undefined {
  return withinBudget(path, () => path.reduce<SchemaNode | undefined>((at, step) => at && stepInto(at, step), root));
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

// What a schema says for certain of a value. Wherever it leaves a choice, nothing is assumed, and each call is checked.
import type { JsonObject } from '../api/json.ts';
import { withinBudget } from '../contract/budget.ts';
import { linkSchema } from '../contract/schema-link.ts';
import {
  branchesOf,
  childrenAt,
  conjunctsOf,
  declaredKeys,
  NOTHING,
  propertyOf,
  reach,
  type SchemaNode,
  type TypeName,
} from '../contract/schema-node.ts';
import { ALL_TYPES, certainFor, typesIn } from '../contract/schema-shapes.ts';
import type { Step } from '../contract/values.ts';

export type Shape = SchemaNode;

export const ANY: Shape = {};

const certainParts = (shape: Shape, type: TypeName = 'object'): Shape[] =>
  reach([shape], (part) => certainFor(type, part));
const possibleParts = (shape: Shape): Shape[] => reach([shape], branchesOf);
const furtherFieldsOf = (part: Shape): Shape | undefined => part.additionalProperties ?? part.unevaluatedProperties;

export function shapeOf(schema: JsonObject): Shape {
  return linkSchema(schema).root;
}

/** The JSON types that a value may have, if the schema limits them. */
export function typesOf(shape: Shape): TypeName[] | undefined {
  const types = typesIn(shape);
  if (types.length === 0 || types.length === ALL_TYPES.length) return undefined;
  return types.filter((type) => type !== 'integer' || !types.includes('number'));
}

export function fieldsOf(shape: Shape): string[] {
  return declaredKeys(certainParts(shape));
}

export function declares(shape: Shape, key: string): boolean {
  return possibleParts(shape).some((part) => propertyOf(part, key) ?? part.required?.includes(key));
}

/** Required fields that no default fills in. */
export function neededBy(shape: Shape): string[] {
  const required = new Set(certainParts(shape).flatMap((part) => part.required ?? []));
  return [...required].filter((key) =>
    reach([memberOf(shape, key)], conjunctsOf).every((part) => part.default === undefined),
  );
}

/** Whether the schema lists its fields and says nothing of further ones, or forbids them. */
export function listsAllFields(shape: Shape): boolean {
  const isOpen = (part: Shape): boolean =>
    part.patternProperties !== undefined || (furtherFieldsOf(part) !== undefined && !furtherFieldsOf(part)?.[NOTHING]);
  return certainParts(shape).some((part) => part.properties) && !possibleParts(shape).some(isOpen);
}

export function forbidsFurtherFields(shape: Shape): boolean {
  return listsAllFields(shape) && certainParts(shape).some((part) => furtherFieldsOf(part)?.[NOTHING]);
}

export function isSecret(shape: Shape): boolean {
  return possibleParts(shape).some((part) => part.writeOnly);
}

/** The subschemas that describe a value's members. Two shapes with the same ones have the same members. */
export function containersIn(shape: Shape): Shape[] {
  return possibleParts(shape).filter((part) => part.properties ?? part.items ?? part.prefixItems);
}

/** A member that is secret in any alternative, or is part of a secret, stays secret. */
export function memberOf(shape: Shape, key: Step): Shape {
  const describing = (parts: readonly Shape[]): Shape[] =>
    (withinBudget(key, () => parts.flatMap((part) => childrenAt(part, key))) ?? []).filter(
      (child) => !child[NOTHING] && Object.keys(child).length > 0,
    );
  const certain = describing(certainParts(shape, typeof key === 'number' ? 'array' : 'object'));
  const possible = describing(possibleParts(shape)).filter((child) => !certain.includes(child));
  return allOf([
    ...certain,
    ...(possible.length > 0 ? [{ anyOf: [...possible, ANY] }] : []),
    ...(isSecret(shape) ? [{ writeOnly: true }] : []),
  ]);
}

export function allOf(shapes: Shape[]): Shape {
  return shapes.length > 1 ? { allOf: shapes } : (shapes[0] ?? ANY);
}

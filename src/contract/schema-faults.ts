import type { ErrorObject } from 'ajv';
import type { Json } from '../api/json.ts';
import { nearest } from '../api/nearest.ts';
import type { SchemaFault } from '../api/problem.ts';
import { spend } from './budget.ts';
import { type Run, unevaluatedFault } from './schema-keywords.ts';
import { NOTHING, type SchemaNode } from './schema-node.ts';
import { pointerTo, stepsOf, typeOf } from './values.ts';
import { count, quote, quoteAll, shorten } from './wording.ts';

const MAX_FAULTS = 20;
const MAX_ERRORS_READ = 200;

/** These quote the schema and never the value, which may be a secret. */
const MESSAGES: Readonly<Record<string, (error: ErrorObject) => string>> = {
  type: ({ schema, data }) => `must be ${(schema as string[]).join(' or ')}, not ${typeOf(data as Json)}`,
  enum: ({ schema }) => `must be one of ${quoteAll(schema as Json[]) || 'no value'}`,
  const: ({ schema }) => `must be ${quote(schema)}`,
  minimum: ({ schema }) => `must be at least ${quote(schema)}`,
  maximum: ({ schema }) => `must be at most ${quote(schema)}`,
  exclusiveMinimum: ({ schema }) => `must be greater than ${quote(schema)}`,
  exclusiveMaximum: ({ schema }) => `must be less than ${quote(schema)}`,
  multipleOf: ({ schema }) => `must be a multiple of ${quote(schema)}`,
  minLength: ({ schema }) => `must have at least ${count(schema as number, 'character')}`,
  maxLength: ({ schema }) => `must have at most ${count(schema as number, 'character')}`,
  minItems: ({ schema }) => `must have at least ${count(schema as number, 'item')}`,
  maxItems: ({ schema }) => `must have at most ${count(schema as number, 'item')}`,
  minProperties: ({ schema }) => `must have at least ${count(schema as number, 'field')}`,
  maxProperties: ({ schema }) => `must have at most ${count(schema as number, 'field')}`,
  pattern: ({ schema }) => `must match the pattern ${shorten(schema as string)}`,
  format: ({ schema }) => `must have the format ${quote(schema)}`,
  uniqueItems: () => 'must not hold the same item twice',
  required: () => 'is required',
  dependentRequired: ({ params }) => `is required when ${quote(params.property)} is present`,
  contains: ({ parentSchema: { minContains = 1, maxContains } = {} }) =>
    `must have at least ${minContains}${maxContains === undefined ? '' : ` and at most ${maxContains}`} of its items match "contains"`,
  anyOf: () => 'must match one of the alternatives in "anyOf"',
  oneOf: ({ params }) =>
    `must match exactly one of the alternatives in "oneOf", but matches ${params.passingSchemas ? 'several' : 'none'}`,
  not: describeRefusal,
  unevaluatedProperties: () => 'is not declared, or breaks "unevaluatedProperties"',
  unevaluatedItems: () => 'is not declared, or breaks "unevaluatedItems"',
};

/** Words ajv's errors so that a model can correct its call. */
export function faultsOf(errors: readonly ErrorObject[], run: Run): SchemaFault[] {
  const faults = new Map<string, SchemaFault>();
  for (const error of errors.slice(0, MAX_ERRORS_READ)) {
    spend(error.instancePath.length);
    // These only say that a subschema failed, and that subschema has said why.
    if (error.keyword === 'if' || error.keyword === 'propertyNames') continue;
    const message = MESSAGES[error.keyword]?.(error) ?? `breaks ${quote(error.keyword)}`;
    const fault = {
      pointer: shorten(pointerOf(error, run)),
      message: error.propertyName === undefined ? message : `has a name that ${message}`,
    };
    if (faults.set(`${fault.pointer} ${fault.message}`, fault).size === MAX_FAULTS) break;
  }
  return faults.size > 0 ? [...faults.values()] : [{ pointer: '', message: 'does not match the schema' }];
}

function pointerOf({ keyword, instancePath, params, propertyName, parentSchema, data }: ErrorObject, run: Run): string {
  const step = keyword.startsWith('unevaluated')
    ? unevaluatedFault(parentSchema as SchemaNode, data as object, run)
    : ((params.missingProperty as string | undefined) ?? propertyName);
  return step === undefined ? instancePath : pointerTo(instancePath, step);
}

function describeRefusal({ parentSchema, instancePath }: ErrorObject): string {
  const node = parentSchema as SchemaNode;
  const declared = node[NOTHING];
  if (!declared)
    return node.not?.not?.contains
      ? 'must have the right number of items that match "contains"'
      : 'must not match the schema in "not"';
  const closest = nearest(stepsOf(instancePath).at(-1) ?? '', declared);
  return closest ? `is not a known field; the nearest is ${quote(closest.name)}` : 'is not allowed';
}

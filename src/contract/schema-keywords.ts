import { isJsonObject, type Json } from '../api/json.ts';
import { spend } from './budget.ts';
import { identityOf } from './canonical.ts';
import { compareNumbers, digitsOf, isMultipleOf, isNumeric, type Numeric } from './numbers.ts';
import { compilePattern } from './pattern.ts';
import { hasDuplicates } from './schema-drafts.ts';
import { NUMBER_FORMATS, STRING_FORMATS } from './schema-formats.ts';
import { childrenAt, conjunctsOf, type SchemaNode } from './schema-node.ts';
import { sizeOf, type Step } from './values.ts';

/** What a keyword may ask of the validation that it is part of. */
export interface Run {
  /** ajv is shown stand-ins for exact numbers. This gives back the value that was sent. */
  real(data: Json): Json;
  accepts(node: SchemaNode, data: Json): boolean;
}

type Keyword = (node: SchemaNode, run: Run) => (data: Json) => boolean;

const DECIMAL_STEPS = 100;
const IDENTITY_STEPS = 6;

/** The keywords that ajv gets wrong, rounds, or takes more than linear time over. */
export const KEYWORDS: Readonly<Record<string, Keyword>> = {
  minimum: bound('minimum', (sign) => sign >= 0),
  maximum: bound('maximum', (sign) => sign <= 0),
  exclusiveMinimum: bound('exclusiveMinimum', (sign) => sign > 0),
  exclusiveMaximum: bound('exclusiveMaximum', (sign) => sign < 0),
  multipleOf:
    ({ multipleOf: unit }, run) =>
    (data) => {
      if (typeof data !== 'number') return true;
      const value = run.real(data) as Numeric;
      if (Number.isSafeInteger(value) && Number.isSafeInteger(unit)) return (value as number) % (unit as number) === 0;
      const digits = digitsOf(value) + digitsOf(unit!);
      spend(DECIMAL_STEPS * (digits.length > 40 || /e/i.test(digits) ? 30 : 1));
      return isMultipleOf(value, unit!);
    },
  enum: (node, run) => oneOf(node.enum!, run),
  const: (node, run) => oneOf([node.const as Json], run),
  uniqueItems: (node) => (data) => {
    if (!node.uniqueItems || !Array.isArray(data)) return true;
    spend(IDENTITY_STEPS * sizeOf(data));
    return !hasDuplicates(data);
  },
  pattern: (node) => {
    const matcher = compilePattern(node.pattern!);
    return (data) => typeof data !== 'string' || matcher.test(data);
  },
  format: ({ format }, run) => {
    const [forString, forNumber] = [STRING_FORMATS.get(format!), NUMBER_FORMATS.get(format!)];
    return (data) => {
      if (typeof data === 'number') return !forNumber || forNumber(run.real(data) as Numeric);
      if (typeof data !== 'string' || !forString) return true;
      spend(50 + data.length);
      return forString(data);
    };
  },
  unevaluatedProperties: (node, run) => (data) =>
    !isJsonObject(data) || unevaluatedFault(node, data, run) === undefined,
  unevaluatedItems: (node, run) => (data) => !Array.isArray(data) || unevaluatedFault(node, data, run) === undefined,
};

function bound(keyword: keyof SchemaNode, holds: (sign: number) => boolean): Keyword {
  return (node, run) => {
    const limit = node[keyword] as Numeric;
    return (data) => {
      if (typeof data !== 'number') return true;
      const value = run.real(data) as Numeric;
      if (typeof value !== 'number' || typeof limit !== 'number') spend(DECIMAL_STEPS);
      return holds(compareNumbers(value, limit));
    };
  };
}

function oneOf(allowed: readonly Json[], run: Run): (data: Json) => boolean {
  const texts = new Set(allowed.filter((value) => typeof value === 'string'));
  const others = new Set(allowed.filter((value) => typeof value !== 'string').map(identityOf));
  const allowsContainers = allowed.some((value) => typeof value === 'object' && value !== null && !isNumeric(value));
  return (data) => {
    if (typeof data === 'string') return texts.has(data);
    if (typeof data === 'object' && data !== null && !allowsContainers) return false;
    const value = run.real(data);
    spend(IDENTITY_STEPS * sizeOf(value));
    return others.has(identityOf(value));
  };
}

/** The first member or item that no passing subschema describes and that `unevaluated*` refuses. */
export function unevaluatedFault(node: SchemaNode, data: object, run: Run): Step | undefined {
  const isList = Array.isArray(data);
  const keyword = isList ? 'unevaluatedItems' : 'unevaluatedProperties';
  const applied = new Set([node]);
  for (const part of applied) {
    if (part !== node && part[keyword]) return undefined;
    for (const next of passingBranches(part, data as Json, run)) applied.add(next);
  }
  const parts = [...applied];
  for (const [step, member] of (isList ? data.entries() : Object.entries(data)) as Iterable<[Step, Json]>) {
    spend(10 * parts.length);
    const evaluates = (part: SchemaNode): boolean =>
      childrenAt(part, step).length > 0 ||
      (isList && part.contains !== undefined && run.accepts(part.contains, member));
    if (!parts.some(evaluates) && !run.accepts(node[keyword]!, member)) return step;
  }
  return undefined;
}

function passingBranches(node: SchemaNode, data: Json, run: Run): SchemaNode[] {
  const { anyOf = [], oneOf = [], dependentSchemas = {} } = node;
  const chosen = [...anyOf, ...oneOf].filter((branch) => run.accepts(branch, data));
  const conditional = node.if ? (run.accepts(node.if, data) ? [node.if, node.then] : [node.else]) : [];
  const dependent = Object.entries(dependentSchemas).filter(([key]) => isJsonObject(data) && Object.hasOwn(data, key));
  const found = [...conjunctsOf(node), ...chosen, ...conditional, ...dependent.map(([, branch]) => branch)];
  spend(20 + 5 * found.length);
  return found.filter((branch) => branch !== undefined);
}

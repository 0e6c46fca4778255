import { isJsonObject, type Json } from '../api/json.ts';
import { spend } from './budget.ts';
import { hasDuplicates, identityOf } from './canonical.ts';
import { compareNumbers, digitsOf, isMultipleOf, isNumeric, type Numeric, quickMultipleOf } from './numbers.ts';
import { compilePattern } from './pattern.ts';
import { NUMBER_FORMATS, STRING_FORMATS } from './schema-formats.ts';
import { childrenAt, conjunctsOf, type SchemaNode } from './schema-node.ts';
import { lengthOf, sizeOf, type Step } from './values.ts';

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
  multipleOf: ({ multipleOf: unit }, run) => {
    const quickly = quickMultipleOf(unit!);
    const exactly = (value: Numeric): boolean => {
      const digits = digitsOf(value) + digitsOf(unit!);
      spend(DECIMAL_STEPS * (digits.length > 40 || /e/i.test(digits) ? 30 : 1));
      return isMultipleOf(value, unit!);
    };
    return (data) => {
      if (typeof data !== 'number') return true;
      const value = run.real(data) as Numeric;
      return quickly(value) ?? exactly(value);
    };
  },
  minLength: (node) => (data) => typeof data !== 'string' || isAtLeast(node.minLength!, data),
  maxLength: (node) => (data) => typeof data !== 'string' || !isAtLeast(node.maxLength! + 1, data),
  contains:
    ({ contains, minContains = 1, maxContains = Infinity }, run) =>
    (data) => {
      if (!Array.isArray(data)) return true;
      let found = 0;
      for (const item of data) {
        if (found >= minContains && maxContains === Infinity) break;
        spend(10);
        if (run.accepts(contains!, item)) found++;
      }
      return found >= minContains && found <= maxContains;
    },
  enum: (node, run) => oneOf(node.enum!, run),
  const: (node, run) => oneOf([node.const as Json], run),
  uniqueItems: (node, run) => (data) => {
    if (!node.uniqueItems || !Array.isArray(data)) return true;
    const items = run.real(data) as Json[];
    spend(IDENTITY_STEPS * sizeOf(items) + 15 * items.length);
    return !hasDuplicates(items);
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

/** A character takes one code unit or two, so most texts need no counting. */
function isAtLeast(characters: number, text: string): boolean {
  if (text.length < characters || text.length >= 2 * characters) return text.length >= characters;
  spend(text.length >> 1);
  return lengthOf(text) >= characters;
}

function oneOf(allowed: readonly Json[], run: Run): (data: Json) => boolean {
  const texts = new Set(allowed.filter((value) => typeof value === 'string'));
  const others = new Set(allowed.filter((value) => typeof value !== 'string').map(identityOf));
  const doubles = new Set(allowed.filter((value) => typeof value === 'number'));
  const allowsContainers = allowed.some((value) => typeof value === 'object' && value !== null && !isNumeric(value));
  return (data) => {
    if (typeof data === 'string') return texts.has(data);
    if (typeof data === 'object' && data !== null && !allowsContainers) return false;
    const value = run.real(data);
    if (typeof value === 'number' && doubles.has(value)) return true;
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

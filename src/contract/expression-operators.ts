import { Decimal } from 'decimal.js';
import { JSONPath } from 'jsonpath-plus';
import { isJsonObject, type Json } from '../api/json.ts';
import { spend } from './budget.ts';
import { jsonEqual } from './canonical.ts';
import { compareNumbers, decimalOf, digitsOf, isNumeric, numberOf } from './numbers.ts';
import { sizeOf, typeOf } from './values.ts';

/** Undefined is a type mismatch, which fails the whole expression. */
export type Operation = (left: Json, right: Json) => Json | undefined;

const Quotient = Decimal.clone({ precision: 40 });
const DECIMAL_STEPS = 200;
const STEPS_PER_DIGIT = 10;
const SELECTION_STEPS = 10;

function equal(left: Json, right: Json): boolean | undefined {
  if (typeOf(left) !== typeOf(right)) return undefined;
  if (typeof left === 'string') spend(left.length >> 6);
  else if (typeof left === 'object' || typeof right === 'object') spend(4 * (sizeOf(left) + sizeOf(right)));
  return jsonEqual(left, right);
}

function unequal(left: Json, right: Json): boolean | undefined {
  const same = equal(left, right);
  return same === undefined ? undefined : !same;
}

/** NaN when the two cannot be ordered. */
function order(left: Json, right: Json): number {
  if (typeof left === 'number' && typeof right === 'number') return left - right;
  if (typeof left === 'string' && typeof right === 'string') {
    spend(left.length >> 4);
    return left < right ? -1 : Number(left > right);
  }
  if (!isNumeric(left) || !isNumeric(right)) return Number.NaN;
  spend(DECIMAL_STEPS);
  return compareNumbers(left, right);
}

function comparison(holds: (sign: number) => boolean): Operation {
  return (left, right) => {
    const sign = order(left, right);
    return Number.isNaN(sign) ? undefined : holds(sign);
  };
}

/** Decimal, so that 0.1 + 0.2 is 0.3. Small integers take the processor's own arithmetic. */
function arithmetic(quick: (a: number, b: number) => number, exact: (a: Decimal, b: Decimal) => Decimal): Operation {
  return (left, right) => {
    if (!isNumeric(left) || !isNumeric(right)) return undefined;
    if (Number.isSafeInteger(left) && Number.isSafeInteger(right)) {
      const result = quick(left as number, right as number);
      if (Number.isSafeInteger(result)) return result;
    }
    const [a, b] = [decimalOf(left), decimalOf(right)];
    spend(DECIMAL_STEPS + STEPS_PER_DIGIT * (digitsOf(left).length + digitsOf(right).length + Math.abs(a.e - b.e)));
    return numberOf(exact(a, b).toString());
  };
}

export const subtract = arithmetic(
  (a, b) => a - b,
  (a, b) => a.minus(b),
);

export const OPERATORS: ReadonlyMap<string, Operation> = new Map([
  ['==', equal],
  ['===', equal],
  ['!=', unequal],
  ['!==', unequal],
  ['<', comparison((sign) => sign < 0)],
  ['<=', comparison((sign) => sign <= 0)],
  ['>', comparison((sign) => sign > 0)],
  ['>=', comparison((sign) => sign >= 0)],
  [
    '+',
    arithmetic(
      (a, b) => a + b,
      (a, b) => a.plus(b),
    ),
  ],
  ['-', subtract],
  [
    '*',
    arithmetic(
      (a, b) => a * b,
      (a, b) => a.times(b),
    ),
  ],
  [
    '/',
    arithmetic(
      (a, b) => (a % b === 0 ? a / b : Number.NaN),
      (a, b) => Quotient.div(a, b),
    ),
  ],
  [
    '%',
    arithmetic(
      (a, b) => a % b,
      (a, b) => a.mod(b),
    ),
  ],
]);

function textMethod(holds: (text: string, part: string) => boolean): Operation {
  return (text, part) => {
    if (typeof text !== 'string' || typeof part !== 'string') return undefined;
    // A substring search can compare each character with the part's last 250 or so.
    spend((text.length * Math.min(1 + (part.length >> 2), 64)) / 4);
    return holds(text, part);
  };
}

const textIncludes = textMethod((text, part) => text.includes(part));

/** It is a mismatch to look for a value among items that are all of other types. */
function includes(list: Json, value: Json): Json | undefined {
  if (!Array.isArray(list)) return textIncludes(list, value);
  spend(2 * list.length);
  let comparable = list.length === 0;
  for (const item of list) {
    const same = equal(item, value);
    if (same) return true;
    comparable ||= same === false;
  }
  return comparable ? false : undefined;
}

export const METHODS: ReadonlyMap<string, Operation> = new Map([
  ['includes', includes],
  ['startsWith', textMethod((text, part) => text.startsWith(part))],
  ['endsWith', textMethod((text, part) => text.endsWith(part))],
]);

/** What `*`, `..` or a slice picks out of a value. For `..` that is every container, for the next step to look in. */
export function select(selector: string, value: Json): Json[] | undefined {
  if (!Array.isArray(value) && !isJsonObject(value)) return undefined;
  if (selector === '..') {
    spend(SELECTION_STEPS * sizeOf(value));
    return JSONPath({ path: '$..', json: value, eval: false }) as unknown as Json[];
  }
  const members = Array.isArray(value) ? value : Object.values(value);
  spend(SELECTION_STEPS * members.length);
  if (selector === '*') return members;
  // jsonpath-plus reads [0:0] as the whole list.
  const [start, end] = selector.split(':').map((bound) => (bound ? Number(bound) : undefined));
  return Array.isArray(value) ? value.slice(start, end) : undefined;
}

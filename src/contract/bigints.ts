import { messageOf, Problem } from '../api/problem.ts';

/** A number that a double would change has at least 16 digits, or a three-digit exponent. */
const MAY_NOT_FIT = /[\d.]{16}|\d[eE][+-]?\d{3}/;
const INTEGER = /^(-?\d+)(?:\.0+)?$/;
const MOST_PRINTABLE_DIGITS = 100;

type Reviver = (key: string, value: unknown) => unknown;

/** Reads a skill's input. Integers beyond 2^53 become BigInt, and no other number is rounded unseen. */
export function parseWithBigInts(text: string): unknown {
  try {
    return JSON.parse(text, MAY_NOT_FIT.test(text) ? (keepDigits as Reviver) : undefined);
  } catch (error) {
    if (error instanceof Problem) throw error;
    throw new Problem('invalid_json', `The input is not JSON: ${messageOf(error)}`);
  }
}

function keepDigits(key: string, value: unknown, { source }: { source: string }): unknown {
  if (typeof value !== 'number') return value;
  const integer = INTEGER.exec(source)?.[1];
  if (integer) return Number.isSafeInteger(value) ? value : BigInt(integer);
  if (holdsEveryDigit(value, source)) return value;
  throw new Problem('skill_rejected', `The number at "${key}" cannot be held without rounding; send at most 15 digits`);
}

/** True of a double's shortest form, and of its longer ones such as 0.10000000000000001 from C's `%.17g`. */
function holdsEveryDigit(value: number, source: string): boolean {
  const digits = significantDigits(source);
  if (!Number.isFinite(value) || digits.length > MOST_PRINTABLE_DIGITS) return false;
  return digits === significantDigits(String(value)) || digits === significantDigits(value.toPrecision(digits.length));
}

export function significantDigits(number: string): string {
  return /[1-9](?:\d*[1-9])?/.exec(number.replace(/\.|e.*/gi, ''))?.[0] ?? '';
}

/**
 * Writes a skill's output, with BigInt as a number. It throws where `JSON.stringify` would quietly write `null` or `{}`.
 * `marker` is any text that the output cannot contain, such as a new UUID.
 *
 * The sandbox runs this function's source inside QuickJS, so it must refer to nothing around it.
 */
export function stringifyWithBigInts(output: unknown, marker: string): string {
  const lossOf = (value: unknown): string | undefined => {
    if (typeof value === 'number') return Number.isFinite(value) ? undefined : String(value);
    if (typeof value === 'function' || typeof value === 'symbol') return `a ${typeof value}`;
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return undefined;
    const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
    return kind === 'Object' ? undefined : `an instance of ${kind}`;
  };
  let hasBigInts = false;
  const text = JSON.stringify(output, function (this: Record<string, unknown>, key, value: unknown) {
    let loss = lossOf(value);
    if (value === undefined && Array.isArray(this)) loss = 'undefined';
    if (value === null && this[key] instanceof Date) loss = 'an invalid Date';
    if (loss) throw new TypeError(`The output has ${loss}${key && ` at "${key}"`}, which JSON cannot carry`);
    if (typeof value !== 'bigint') return value;
    hasBigInts = true;
    return `${marker}${value}${marker}`;
  }) as string | undefined;
  if (text === undefined) throw new TypeError('The skill returned undefined, which JSON cannot carry');
  return hasBigInts ? text.replaceAll(`"${marker}`, '').replaceAll(`${marker}"`, '') : text;
}

import { Decimal } from 'decimal.js';
import { type ExactNumber, exactNumber, isExactNumber } from '../api/json.ts';
import { significantDigits } from './bigints.ts';

export type Numeric = number | ExactNumber;

/** The most characters in a number, and its largest exponent. Together they bound the cost of exact arithmetic. */
export const MAX_DIGITS = 400;

/** Wide enough that no sum, product or remainder of two permitted numbers is rounded. */
const Exact = Decimal.clone({ precision: 5 * MAX_DIGITS });
const PLAIN_INTEGER = /^-?\d+$/;
const EXPONENT = /e([+-]?\d+)$/i;

/** The value of a JSON number: a double if that loses nothing, or undefined if it is out of range. */
export function numberOf(digits: string): Numeric | undefined {
  if (digits.length > MAX_DIGITS) return undefined;
  const double = Number(digits);
  if (!Number.isFinite(double)) return undefined;
  if (Math.abs(double) > Number.MAX_SAFE_INTEGER && PLAIN_INTEGER.test(digits)) return exactNumber(digits);
  // `String` gives the same, but also files each result in a cache that the collector must then clean.
  const shortest = JSON.stringify(double);
  if (shortest === digits) return double;
  if (Math.abs(Number(EXPONENT.exec(digits)?.[1] ?? 0)) > MAX_DIGITS) return undefined;
  return significantDigits(digits) === significantDigits(shortest) ? double : exactNumber(digits);
}

export function isNumeric(value: unknown): value is Numeric {
  return typeof value === 'number' || isExactNumber(value);
}

export function digitsOf(value: Numeric): string {
  return typeof value === 'number' ? String(value) : value.rawJSON;
}

/** A double stands for its shortest decimal, so 0.1 is one tenth. */
export function decimalOf(value: Numeric): Decimal {
  return new Exact(typeof value === 'number' ? value : value.rawJSON);
}

/** Negative, zero or positive, as `a` is below, equal to or above `b`. */
export function compareNumbers(a: Numeric, b: Numeric): number {
  // Rounding keeps order, so the digits matter only when the doubles tie.
  const difference = doubleOf(a) - doubleOf(b);
  if (difference !== 0 || (typeof a === 'number' && typeof b === 'number')) return difference;
  return decimalOf(a).cmp(decimalOf(b));
}

export function doubleOf(value: Numeric): number {
  return typeof value === 'number' ? value : Number(value.rawJSON);
}

export function isInteger(value: Numeric): boolean {
  if (typeof value === 'number') return Number.isInteger(value);
  return PLAIN_INTEGER.test(value.rawJSON) || decimalOf(value).isInteger();
}

export function isMultipleOf(value: Numeric, unit: Numeric): boolean {
  return decimalOf(value).mod(decimalOf(unit)).isZero();
}

/** Settles `isMultipleOf` without decimals where both numbers are short, as prices are. Otherwise it gives undefined. */
export function quickMultipleOf(unit: Numeric): (value: Numeric) => boolean | undefined {
  const places = decimalOf(unit).decimalPlaces();
  const scale = Number(`1e${places}`);
  // Up to 15 digits, two decimals are equal exactly when their doubles are.
  const scaled = (value: Numeric): number => {
    if (typeof value !== 'number' || places > 15) return Number.NaN;
    const whole = Math.round(value * scale);
    return Math.abs(whole) < 1e15 && whole / scale === value ? whole : Number.NaN;
  };
  const divisor = scaled(unit);
  return (value) => {
    const remainder = scaled(value) % divisor;
    return Number.isNaN(remainder) ? undefined : remainder === 0;
  };
}

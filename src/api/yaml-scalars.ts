import { Decimal } from 'decimal.js';
import { exactNumber, type Json } from './json.ts';

/** What unquoted text means, and why it cannot be trusted to if `doubt` is set. */
export interface Reading {
  readonly value: Json;
  readonly doubt?: string;
}

const NULL = /^(|~|null|Null|NULL)$/;
const TRUE = /^(true|True|TRUE)$/;
const FALSE = /^(false|False|FALSE)$/;
const YES = /^(y|Y|yes|Yes|YES|on|On|ON)$/;
const NO = /^(n|N|no|No|NO|off|Off|OFF)$/;
const NOT_FINITE = /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/;
const NUMBER = /^[-+]?(0x[0-9a-f]+|0o[0-7]+|0b[01]+|(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?)$/i;
const THOUSANDS = /^[-+]?\d{1,3}(_\d{3})+(\.\d+)?$/;
const LONGEST_NUMBER = 400;
const INT64 = 2n ** 63n;

function readNumber(text: string, digits: string): Reading {
  if (/^[-+]?0\d+$/.test(digits)) {
    const value = Number.parseInt(digits, /[89]/.test(digits) ? 10 : 8);
    return {
      value,
      doubt: `kubectl reads ${text} as ${value}: put it in quotes, or write it without the leading zero`,
    };
  }
  if (text !== digits && !THOUSANDS.test(text)) {
    return { value: text, doubt: `kubectl reads ${text} as a number: put it in quotes, or remove the underscores` };
  }
  const exact = digits.length <= LONGEST_NUMBER ? new Decimal(digits) : undefined;
  const rounded = exact?.toNumber() ?? Number.NaN;
  if (exact && !/^[-+]?(\d+|0[xob].*)$/i.test(digits)) {
    if (Number.isFinite(rounded) && exact.eq(rounded)) return { value: rounded + 0 };
  } else if (exact) {
    if (Number.isSafeInteger(rounded)) return { value: rounded + 0 };
    const whole = BigInt(exact.toFixed());
    if (whole >= -INT64 && whole < INT64) return { value: exactNumber(String(whole)) };
    if (exact.eq(rounded)) return { value: rounded };
  }
  return {
    value: text,
    doubt: `kubectl cannot keep the digits of ${text.slice(0, 40)}: put it in quotes, or give the whole schema as JSON text`,
  };
}

/** The boolean that YAML 1.1, and so kubectl, takes a word such as `on` or `n` for. */
export function booleanWord(text: string): boolean | undefined {
  if (YES.test(text)) return true;
  return NO.test(text) ? false : undefined;
}

/** Reads an unquoted value as kubectl does, but for boolean words, which stay text. */
export function readScalar(text: string): Reading {
  if (NULL.test(text)) return { value: null };
  if (TRUE.test(text)) return { value: true };
  if (FALSE.test(text)) return { value: false };
  if (NOT_FINITE.test(text))
    return { value: text, doubt: `JSON has no ${text}: write a finite number, or put it in quotes` };
  const digits = /^[-+.\d]/.test(text) ? text.replaceAll('_', '') : '';
  return NUMBER.test(digits) ? readNumber(text, digits) : { value: text };
}

/** Whether an unquoted key reaches the cluster as it is written. `200` does; `1.10` and `on` do not. */
export function isStableKey(text: string): boolean {
  const { value, doubt } = readScalar(text);
  if (doubt !== undefined || value === null || booleanWord(text) !== undefined) return false;
  // Keys with a fraction pass through a 32-bit float.
  if (typeof value === 'number' && !Number.isSafeInteger(value) && text.length > 7) return false;
  return value === text || JSON.stringify(value) === text;
}

import { type ExactNumber, isExactNumber, isJsonObject, type Json } from '../api/json.ts';
import { compareNumbers, decimalOf, isNumeric } from './numbers.ts';
import { memberOf } from './values.ts';

/** JSON with sorted keys and no spaces. Undefined members are skipped, and exact numbers keep their digits. */
export function canonicalJson(value: unknown): string {
  return write(value, (number) => number.rawJSON);
}

/** A text that two values share exactly when they are `jsonEqual`. */
export function identityOf(value: Json): string {
  return write(value, (number) => decimalOf(number).toString());
}

export function hasDuplicates(items: readonly Json[]): boolean {
  const isPlain = items.every((item) => typeof item !== 'object');
  return new Set<Json>(isPlain ? items : items.map(identityOf)).size < items.length;
}

function write(value: unknown, spell: (number: ExactNumber) => string): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null';
  if (Array.isArray(value)) return `[${value.map((item) => write(item, spell)).join(',')}]`;
  if (isExactNumber(value)) return spell(value);
  if (value instanceof Date) return JSON.stringify(value);
  let members = '';
  for (const key of Object.keys(value).sort()) {
    const member = (value as Record<string, unknown>)[key];
    if (member !== undefined) members += `${members && ','}${JSON.stringify(key)}:${write(member, spell)}`;
  }
  return `{${members}}`;
}

/** Key order is ignored, and numbers are compared by value. */
export function jsonEqual(a: Json, b: Json): boolean {
  if (a === b) return true;
  if (typeof a !== 'object' && typeof b !== 'object') return false;
  if (isNumeric(a)) return isNumeric(b) && compareNumbers(a, b) === 0;
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => jsonEqual(item, b[index] as Json));
  }
  if (!isJsonObject(a) || !isJsonObject(b)) return false;
  const members = Object.entries(a);
  return (
    members.length === Object.keys(b).length &&
    members.every(([key, member]) => {
      const other = memberOf(b, key);
      return other !== undefined && jsonEqual(member, other);
    })
  );
}

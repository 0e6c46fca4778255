import { isExactNumber, type Json } from '../api/json.ts';
import type { Numeric } from './numbers.ts';

export type JsonType = 'null' | 'boolean' | 'number' | 'string' | 'array' | 'object';
export type Step = string | number;

export function typeOf(value: Json): JsonType {
  if (typeof value !== 'object') return typeof value as JsonType;
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  return isExactNumber(value) ? 'number' : 'object';
}

/** An object's own member, or an array's item (from the end if negative). Nothing is read from a prototype. */
export function memberOf(value: Json | undefined, step: Step): Json | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  if (Array.isArray(value)) return typeof step === 'number' ? value.at(step) : undefined;
  if (!Object.hasOwn(value, step) || (step === 'rawJSON' && isExactNumber(value))) return undefined;
  return (value as Record<Step, Json>)[step];
}

export function mapMembers<From, To>(
  object: Readonly<Record<string, From>>,
  change: (member: From, key: string) => To,
): Record<string, To> {
  const mapped: Record<string, To> = {};
  for (const key of Object.keys(object)) setMember(mapped, key, change(object[key]!, key));
  return mapped;
}

/** Unlike assignment, this treats __proto__ as an ordinary key. */
export function setMember<Value>(object: Record<string, Value>, key: string, value: Value): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** A deep copy with each number replaced. */
export function mapNumbers(value: Json, change: (number: Numeric) => Json): Json {
  if (typeof value !== 'object' || value === null) return typeof value === 'number' ? change(value) : value;
  if (Array.isArray(value)) return value.map((item) => mapNumbers(item, change));
  return isExactNumber(value) ? change(value) : mapMembers(value, (member) => mapNumbers(member, change));
}

/** Roughly the length of a value's text. */
export function sizeOf(value: unknown): number {
  if (typeof value === 'string') return value.length + 2;
  if (typeof value !== 'object' || value === null) return 4;
  let size = 2;
  if (Array.isArray(value)) for (const item of value) size += sizeOf(item);
  else for (const key in value) size += key.length + 4 + sizeOf((value as Record<string, unknown>)[key]);
  return size;
}

/** Characters as JSON Schema counts them: a surrogate pair is one. */
export function lengthOf(text: string): number {
  let length = 0;
  for (let at = 0; at < text.length; at += text.codePointAt(at)! > 0xffff ? 2 : 1) length++;
  return length;
}

export function pointerTo(parent: string, step: Step): string {
  return `${parent}/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

export function stepsOf(pointer: string): string[] {
  const steps = pointer.split('/').slice(1);
  return steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

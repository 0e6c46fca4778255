import { type ExactNumber, isExactNumber, type Json } from '../api/json.ts';
import { endOfString, FaultFinder, JsonError, utf8Fault } from './json-faults.ts';
import { MAX_DIGITS, numberOf } from './numbers.ts';

export { JsonError };

export interface JsonDocument {
  readonly value: Json;
  readonly hasExactNumbers: boolean;
}

/** What `JSON.parse` would not notice. */
interface Survey {
  keys: number;
  readonly exact: { readonly start: number; readonly number: ExactNumber }[];
}

const DEFAULT_DEPTH = 100;
/** A decimal this short, with an exponent of two digits at most, always survives a double. */
const SAFE_LENGTH = 15;
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Parses strict JSON: the native parser does the building, and one scan beforehand does the rest. */
export function readJson(source: Uint8Array | string, maxDepth: number = DEFAULT_DEPTH): JsonDocument {
  const text = decode(source);
  const survey = scan(text, maxDepth);
  let root: Json[];
  try {
    root = [JSON.parse(survey.exact.length === 0 ? text : markExactNumbers(text, survey)) as Json];
  } catch {
    return new FaultFinder(text).raise();
  }
  // A duplicate shows as a key that the text has and the value lacks.
  if ((survey.keys > 1 || survey.exact.length > 0) && settle(root, survey) !== survey.keys)
    new FaultFinder(text).raise();
  return { value: root[0] as Json, hasExactNumbers: survey.exact.length > 0 };
}

export function parseJson(source: Uint8Array | string, maxDepth?: number): Json {
  return readJson(source, maxDepth).value;
}

export function documentOf(value: Json): JsonDocument {
  return { value, hasExactNumbers: hasExactNumbers(value) };
}

export function withoutBom(bytes: Buffer): Buffer {
  return bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? bytes.subarray(3) : bytes;
}

function hasExactNumbers(value: Json): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return isExactNumber(value) || (Array.isArray(value) ? value : Object.values(value)).some(hasExactNumbers);
}

function decode(source: Uint8Array | string): string {
  if (typeof source === 'string') return source.startsWith('\ufeff') ? source.slice(1) : source;
  try {
    return utf8.decode(source);
  } catch {
    throw utf8Fault(source);
  }
}

function scan(text: string, maxDepth: number): Survey {
  const survey: Survey = { keys: 0, exact: [] };
  let depth = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === 0x22 /* " */) at = endOfString(text, at);
    else if (code === 0x3a /* : */) survey.keys++;
    else if (isDigit(code) || code === 0x2d /* - */) at = scanNumber(text, at, survey) - 1;
    else if (code === 0x5d /* ] */ || code === 0x7d /* } */) depth--;
    else if ((code === 0x5b /* [ */ || code === 0x7b) /* { */ && ++depth > maxDepth) {
      throw new JsonError(`Nested more than ${maxDepth} levels deep`, text, at);
    }
  }
  return survey;
}

function isDigit(code: number): boolean {
  return code >= 0x30 && code <= 0x39;
}

const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;

/** Returns the offset after the number. A malformed one is left for the parser to refuse. */
function scanNumber(text: string, start: number, survey: Survey): number {
  let end = start + 1;
  let exponentAt = 0;
  for (; end < text.length; end++) {
    const code = text.charCodeAt(end);
    if (isDigit(code) || code === 0x2e /* . */) continue;
    if (code !== 0x65 /* e */ && code !== 0x45 /* E */ && code !== 0x2b /* + */ && code !== 0x2d /* - */) break;
    exponentAt = end;
  }
  if (end - start <= SAFE_LENGTH && (exponentAt === 0 || end - exponentAt <= 3)) return end;
  const digits = text.slice(start, end);
  if (!NUMBER.test(digits)) return end;
  const number = numberOf(digits);
  if (number === undefined) {
    const limits = `at most ${MAX_DIGITS} characters and an exponent within ±${MAX_DIGITS}`;
    throw new JsonError(`A number must be finite as a double, with ${limits},`, text, start);
  }
  if (typeof number !== 'number') survey.exact.push({ start, number });
  return end;
}

/** Swaps each exact number for `[Infinity, index]`, which no accepted text can hold. A reviver costs ten times more. */
function markExactNumbers(text: string, survey: Survey): string {
  let marked = '';
  let copied = 0;
  survey.exact.forEach(({ start, number }, index) => {
    marked += `${text.slice(copied, start)}[1e999,${index}]`;
    copied = start + number.rawJSON.length;
  });
  return marked + text.slice(copied);
}

/** Puts the exact numbers in place of their marks, and counts the keys. */
function settle(container: object, survey: Survey): number {
  const members = container as Record<string | number, Json>;
  let keys = 0;
  if (Array.isArray(container)) {
    for (let index = 0; index < container.length; index++) {
      const item = members[index];
      if (typeof item === 'object' && item !== null) keys += settleMember(members, index, item, survey);
    }
    return keys;
  }
  for (const key in members) {
    const member = members[key];
    keys += typeof member === 'object' && member !== null ? 1 + settleMember(members, key, member, survey) : 1;
  }
  return keys;
}

function settleMember(parent: Record<string, Json>, key: string | number, member: object, survey: Survey): number {
  if (!Array.isArray(member) || member[0] !== Infinity) return settle(member, survey);
  parent[key] = survey.exact[member[1] as number]!.number;
  return 0;
}

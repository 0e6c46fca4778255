import type { Json } from '../../api/json.ts';
import { messageOf, Problem } from '../../api/problem.ts';
import { endOfString } from '../../contract/json-faults.ts';
import { parseJson } from '../../contract/json.ts';

const NULL = Buffer.from('null');
const SPACE = ' \t\r\n';

/** The offset of the comma or bracket that follows the value at `start`. */
function endOfValue(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '"') at = endOfString(text, at);
    else if (character === '{' || character === '[') depth++;
    else if (character === '}' || character === ']' ? depth-- === 0 : character === ',' && depth === 0) return at;
  }
  return text.length;
}

function skipSpace(text: string, start: number): number {
  let at = start;
  while (at < text.length && SPACE.includes(text[at] as string)) at++;
  return at;
}

function spells(literal: string, key: string): boolean {
  const decode = (_escape: string, code: string): string => String.fromCharCode(Number.parseInt(code, 16));
  return literal === key || (literal.includes('\\') && literal.replaceAll(/\\u([\da-f]{4})/gi, decode) === key);
}

/** Where the value of `key` begins, in the object that begins at `start`. */
function startOfMember(text: string, start: number, key: string): number | undefined {
  if (text[start] !== '{') return undefined;
  for (let at = start; at === start || text[at] === ',';) {
    const opening = skipSpace(text, at + 1);
    if (text[opening] !== '"') break;
    const closing = endOfString(text, opening);
    const value = skipSpace(text, skipSpace(text, closing + 1) + 1);
    if (spells(text.slice(opening + 1, closing), key)) return value;
    at = endOfValue(text, value);
  }
  return undefined;
}

/** The text of one member, as a view of `document`. It checks nothing, and the keys of `path` are plain words. */
export function memberText(document: Buffer, path: readonly string[]): Buffer | undefined {
  // One character for each byte, so that offsets carry over.
  const text = document.toString('latin1');
  let start: number | undefined = skipSpace(text, text.startsWith('\xef\xbb\xbf') ? 3 : 0);
  for (const key of path) if ((start = startOfMember(text, start, key)) === undefined) return undefined;
  let end = endOfValue(text, start);
  while (end > start && SPACE.includes(text[end - 1] as string)) end--;
  return end > start ? document.subarray(start, end) : undefined;
}

/**
 * Parses a document with `null` in the place of one member, which stays text: the pipeline parses that once, and the
 * receipt covers the very bytes that were sent. Throws `invalid_json`.
 */
export function parseAround(document: Buffer, path: readonly string[]): { rest: Json; member: Buffer | undefined } {
  const member = memberText(document, path);
  const start = member ? member.byteOffset - document.byteOffset : 0;
  const rest = member && Buffer.concat([document.subarray(0, start), NULL, document.subarray(start + member.length)]);
  return { rest: parseSent(rest ?? document), member };
}

export function parseSent(document: Buffer): Json {
  try {
    return parseJson(document);
  } catch (error) {
    throw new Problem('invalid_json', messageOf(error));
  }
}

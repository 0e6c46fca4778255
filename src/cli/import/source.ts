import { createReadStream } from 'node:fs';
import { isJsonObject, type Json, type JsonObject } from '../../api/json.ts';
import { formatFault } from '../../api/located.ts';
import { messageOf } from '../../api/problem.ts';
import { readDocuments } from '../../api/yaml-documents.ts';
import { parseJson } from '../../contract/json.ts';
import { memberOf } from '../../contract/values.ts';

export const MAX_SOURCE_BYTES = 64 << 20;
export const SOURCE_TIMEOUT_MS = 60_000;

/** A member that is text and not blank. */
export function textAt(value: Json | undefined, key: string): string | undefined {
  const member = memberOf(value, key);
  return typeof member === 'string' && member.trim() !== '' ? member : undefined;
}

export function objectAt(value: Json | undefined, key: string): JsonObject {
  const member = memberOf(value, key);
  return isJsonObject(member) ? member : {};
}

export function listAt(value: Json | undefined, key: string): Json[] {
  const member = memberOf(value, key);
  return Array.isArray(member) ? member : [];
}

async function download(url: URL, headers: [string, string][]): Promise<AsyncIterable<Uint8Array> | []> {
  // A redirect would carry the headers to another host.
  const redirect = headers.length > 0 ? 'manual' : 'follow';
  const response = await fetch(url, { headers, redirect, signal: AbortSignal.timeout(SOURCE_TIMEOUT_MS) });
  if (!response.ok) throw new Error(`it answered ${response.status}`);
  return response.body ?? [];
}

async function readAll(source: string | URL, headers: [string, string][]): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  const stream = source instanceof URL ? await download(source, headers) : createReadStream(source);
  for await (const chunk of stream as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > MAX_SOURCE_BYTES) throw new Error(`it is larger than ${MAX_SOURCE_BYTES >> 20} MiB`);
    chunks.push(chunk);
  }
  return new TextDecoder('utf-8', { fatal: true }).decode(Buffer.concat(chunks));
}

/** Reads one JSON or YAML document from a file or a URL. */
export async function readSource(source: string | URL, headers: [string, string][]): Promise<Json | undefined> {
  const name = source instanceof URL ? source.origin + source.pathname : source;
  let text: string;
  try {
    text = await readAll(source, headers);
    // JSON is YAML too, but its own parser is far quicker.
    if (/^\s*\{\s*"/.test(text)) return parseJson(text);
  } catch (error) {
    throw new Error(`${name} cannot be read: ${messageOf((error as Error).cause ?? error)}`, { cause: error });
  }
  const { documents, faults } = readDocuments(name, text);
  if (faults[0]) throw new Error(formatFault(faults[0]));
  if (documents.length > 1) throw new Error(`${name} holds ${documents.length} documents: keep one`);
  return documents[0]?.value;
}

import type { JsonObject } from '../../api/json.ts';
import { linkSchema } from '../../contract/schema-link.ts';
import { branchesOf, declaredKeys, reach } from '../../contract/schema-node.ts';
import type { Stoppable } from '../call.ts';
import type { Outbound, Reply } from '../connections.ts';

export const HEADER_VALUE = /^[\t -~]*$/;
/** For JSON that is held to the configured depth elsewhere. This only keeps the stack safe. */
export const ANY_DEPTH = 2000;

/** One call's way to an endpoint. The host is fixed, so nothing that an adapter does can change it. */
export interface Link {
  readonly call: Stoppable;
  readonly agent: string | undefined;
  /** What `send` adds to every request for this endpoint, credentials included: names and values in turn. */
  readonly headers: readonly string[];
  readonly send: (
    method: string,
    path: string,
    headers: readonly string[],
    body?: Buffer,
    answerLength?: Outbound['answerLength'],
  ) => Promise<Reply>;
  /** Removes secrets from words that a problem will quote. */
  readonly strike: (text: string) => string;
}

/** Speaks an endpoint's protocol: a valid input goes in, and JSON that is still to be verified comes out. */
export interface Adapter {
  call(link: Link, input: Buffer): Promise<Buffer>;
}

export function hasHeader(headers: readonly string[], wanted: string): boolean {
  return headers.some((name, index) => index % 2 === 0 && name.toLowerCase() === wanted);
}

/**
 * Whether an answer that is plain text becomes `{"text": …}`. Under a contract that describes other data it must be
 * JSON, or a login page would pass wherever every field is optional.
 */
export function takesText(outputSchema: JsonObject): boolean {
  const parts = reach([linkSchema(outputSchema).root], branchesOf);
  const fields = declaredKeys(parts);
  if (fields.length > 0) return fields.includes('text');
  return parts.every(
    ({ type = ['object'], additionalProperties }) => type.includes('object') && !additionalProperties?.type,
  );
}

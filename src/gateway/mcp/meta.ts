import { isJsonObject, type Json } from '../../api/json.ts';
import { GROUP, HEADERS } from '../../api/names.ts';
import { Problem } from '../../api/problem.ts';
import type { Answer, RequestHeaders } from '../../invoke/request.ts';

/** The keys of `_meta` in tools and in results. */
export const META = {
  id: 'skillgate.dev/id',
  invocationId: 'skillgate.dev/invocationId',
  receipt: 'skillgate.dev/receipt',
  input: 'skillgate.dev/input',
  servedBy: 'skillgate.dev/servedBy',
  deprecated: 'skillgate.dev/deprecated',
  replayed: 'skillgate.dev/replayed',
  retryAfterSeconds: 'skillgate.dev/retryAfterSeconds',
} as const;

/** A client's headers are the same for all its calls, so one call's options travel in `_meta`. */
const HEADER_OF_OPTION = new Map([
  ['traceparent', 'traceparent'],
  [`${GROUP}/idempotencyKey`, HEADERS.idempotencyKey],
  [`${GROUP}/dryRun`, HEADERS.dryRun],
  [`${GROUP}/timeoutMs`, HEADERS.timeoutMs],
  [`${GROUP}/session`, HEADERS.sessionId],
]);

/** The request's headers, with the options in `_meta` laid over them. */
export function withOptions(headers: RequestHeaders, meta: Json | undefined): RequestHeaders {
  if (!isJsonObject(meta)) return headers;
  let merged = headers;
  for (const [key, value] of Object.entries(meta)) {
    const header = HEADER_OF_OPTION.get(key);
    // Passing over a misspelt `dryRun` would run a write that the caller only meant to rehearse.
    if (!header && key.startsWith(`${GROUP}/`)) {
      const known = [...HEADER_OF_OPTION.keys()].join(', ');
      throw new Problem('invalid_input', `_meta has an unknown option ${key.slice(0, 100)}; there are ${known}`);
    }
    // Nor can one call leave a dry run that its client's headers ask for.
    if (!header || value === null || (header === HEADERS.dryRun && (value === false || value === 'false'))) continue;
    merged = { ...merged, [header]: typeof value === 'string' ? value : JSON.stringify(value) };
  }
  return merged;
}

/** `inputPointer` leads to the bytes of the request that the receipt covers as the input. */
export function metaOf(answer: Answer, inputPointer?: string): object {
  return {
    [META.invocationId]: answer.invocationId,
    [META.receipt]: answer.receipt,
    [META.input]: inputPointer,
    [META.servedBy]: answer.servedBy,
    [META.deprecated]: answer.deprecated || undefined,
    [META.replayed]: answer.replayed,
    [META.retryAfterSeconds]: answer.retryAfterSeconds,
  };
}

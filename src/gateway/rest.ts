import type { IncomingMessage, ServerResponse } from 'node:http';
import { unescape } from 'node:querystring';
import { HEADERS } from '../api/names.ts';
import type { Pipeline } from '../invoke/pipeline.ts';
import type { Answer, CallRequest, Received } from '../invoke/request.ts';
import { CHALLENGE, JSON_TYPE, PROBLEM_TYPE, readBody } from './http.ts';

/** Node.js sends a string in one piece with the headers, which costs less up to here. Latin-1 keeps every byte. */
const SMALL_BODY_BYTES = 8192;
const INVOKE_PATH = /^\/skills\/([^/?]+)\/invoke\/?(?:\?|$)/;

/** The skill that a request calls, if it is `POST /skills/{id}/invoke`. */
export function invokedBy({ method, url = '' }: IncomingMessage): string | undefined {
  const reference = method === 'POST' ? INVOKE_PATH.exec(url)?.[1] : undefined;
  return reference?.includes('%') ? unescape(reference) : reference;
}

class RestCall implements CallRequest {
  readonly via = 'rest';
  readonly reference: string;
  readonly source: string;
  readonly headers: CallRequest['headers'];
  readonly #response: ServerResponse;
  readonly #maxBytes: number;

  constructor(reference: string, response: ServerResponse, maxBytes: number) {
    this.reference = reference;
    this.source = response.req.socket.remoteAddress ?? '';
    this.headers = response.req.headers;
    this.#response = response;
    this.#maxBytes = maxBytes;
  }

  async receive(): Promise<Received> {
    const { req: request } = this.#response;
    const body = await readBody(request, this.#maxBytes);
    const signature = request.headers[HEADERS.signature] as string | undefined;
    return { method: 'POST', path: request.url ?? '', signature, body, input: body };
  }

  onHangUp(listener: () => void): void {
    const response = this.#response;
    if (response.destroyed) listener();
    else response.on('close', () => response.writableEnded || listener());
  }
}

function headersOf({
  status,
  body,
  invocationId,
  receipt,
  servedBy,
  deprecated,
  retryAfterSeconds,
  replayed,
}: Answer): string[] {
  const type = status < 400 ? JSON_TYPE : PROBLEM_TYPE;
  const headers = ['content-type', type, 'content-length', String(body.length), HEADERS.invocationId, invocationId];
  if (receipt !== undefined) headers.push(HEADERS.receipt, receipt);
  if (servedBy !== undefined) headers.push(HEADERS.servedBy, servedBy);
  if (deprecated) headers.push(HEADERS.deprecated, 'true');
  if (replayed) headers.push(HEADERS.replayed, 'true');
  if (retryAfterSeconds !== undefined) headers.push('retry-after', String(Math.ceil(retryAfterSeconds)));
  if (status === 401) headers.push('www-authenticate', CHALLENGE);
  return headers;
}

export async function invokeOverRest(
  pipeline: Pipeline,
  reference: string,
  response: ServerResponse,
  maxBytes: number,
): Promise<void> {
  const answer = await pipeline.invoke(new RestCall(reference, response, maxBytes));
  const { status, body } = answer;
  response
    .writeHead(status, headersOf(answer))
    .end(body.length <= SMALL_BODY_BYTES ? body.toString('latin1') : body, 'latin1');
}

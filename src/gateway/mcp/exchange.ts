import type { ServerResponse } from 'node:http';
import type { Json } from '../../api/json.ts';
import { HEADERS } from '../../api/names.ts';
import type { ProblemDocument } from '../../api/problem.ts';
import type { Caller, SignedRequest } from '../../identity/caller.ts';
import { JSON_TYPE } from '../http.ts';
import type { Message } from './protocol.ts';
import type { View } from './view.ts';

/** A well-formed message from a known caller, and the means to answer it. */
export interface Exchange {
  readonly response: ServerResponse;
  readonly caller: Caller;
  readonly body: Buffer;
  readonly message: Message;
  readonly modern: boolean;
  readonly view: View;
}

export function signedRequestOf({ response: { req: request }, body }: Exchange): SignedRequest {
  const signature = request.headers[HEADERS.signature] as string | undefined;
  return { method: 'POST', path: request.url ?? '', body, signature };
}

function send(response: ServerResponse, status: number, text: string): void {
  response.writeHead(status, ['content-type', JSON_TYPE, 'content-length', String(Buffer.byteLength(text))]).end(text);
}

/** A response up to the first member of its result. Results are put together as text, to keep a skill's own bytes. */
export function openResult({ message, modern }: Exchange): string {
  return `{"jsonrpc":"2.0","id":${JSON.stringify(message.id)},"result":{${modern ? '"resultType":"complete",' : ''}`;
}

export function sendResult(exchange: Exchange, result: object): void {
  send(exchange.response, 200, `${openResult(exchange)}${JSON.stringify(result).slice(1)}}`);
}

/** `structured` is JSON text. Without it the result is an error, which clients must not hold to the output schema. */
export function sendToolResult(exchange: Exchange, text: string, structured: string | undefined, meta: object): void {
  const content = `"content":[{"type":"text","text":${JSON.stringify(text)}}]`;
  const outcome = structured === undefined ? '"isError":true' : `"structuredContent":${structured}`;
  send(exchange.response, 200, `${openResult(exchange)}${content},${outcome},"_meta":${JSON.stringify(meta)}}}`);
}

export interface RpcFailure {
  readonly id: Json | undefined;
  readonly status: number;
  readonly code: number;
  readonly problem: ProblemDocument;
  readonly meta?: object;
}

export function sendError(response: ServerResponse, { id, status, code, problem, meta }: RpcFailure): void {
  const error = { code, message: problem.detail, data: { ...problem, _meta: meta } };
  send(response, status, JSON.stringify({ jsonrpc: '2.0', id, error }));
}

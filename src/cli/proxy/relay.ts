import type { IncomingHttpHeaders, IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { HEADERS } from '../../api/names.ts';
import { messageOf, Problem } from '../../api/problem.ts';
import { JSON_TYPE, PROBLEM_TYPE, readBody, sendProblem } from '../../gateway/http.ts';
import { isMcp } from '../../gateway/mcp/endpoint.ts';
import { invokedBy } from '../../gateway/rest.ts';
import type { Calls } from '../../sdk/calls.ts';
import { SkillgateError } from '../../sdk/errors.ts';
import type { Reply } from '../../sdk/transport.ts';
import { jsonOf } from '../caller/connection.ts';
import { printable } from '../caller/terminal.ts';
import { refuseBrowsers } from './guard.ts';
import { relayMcp } from './mcp.ts';

const READS = /^\/((skills|invocations)(\/[^?]*)?|openapi\.json|\.well-known\/jwks\.json|readyz)(\?|$)/;
const SENT_ON =
  /^(accept|content-type|traceparent|tracestate|idempotency-key|x-agent-id|x-session-id|skill-.*|mcp-.*)$/;
/** No `WWW-Authenticate`: it would send an MCP client off to sign in, for a token that the proxy would not use. */
const SENT_BACK = /^(content-type|allow|retry-after|idempotent-replayed|skill-.*|mcp-.*)$/;
const HEALTHY: Reply = { status: 200, headers: { 'content-type': JSON_TYPE }, body: Buffer.from('{"status":"ok"}') };

function only(names: RegExp, headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => names.test(name)));
}

/** A client that is generated from the document must call the proxy, since it has no token for the gateway. */
function servedFrom(url: string, reply: Reply): Reply {
  return { ...reply, body: Buffer.from(JSON.stringify({ ...jsonOf<object>(reply), servers: [{ url }] })) };
}

/** Only known routes pass, so no other spelling of a call can go round the check of its receipt. */
async function answer(calls: Calls, request: IncomingMessage, limit: number, signal: AbortSignal): Promise<Reply> {
  refuseBrowsers(request.headers);
  const { method, url = '' } = request;
  const outgoing = { method, headers: only(SENT_ON, request.headers), signal };
  const reference = invokedBy(request);
  if (reference !== undefined) return calls.send(reference, await readBody(request, limit), outgoing);
  if (isMcp(request)) return relayMcp(calls, url, { ...outgoing, body: await readBody(request, limit) });
  if (method === 'GET' && url === '/healthz') return HEALTHY;
  if (method !== 'GET' || !READS.test(url)) throw new Problem('not_found', `the proxy does not serve ${method} ${url}`);
  const reply = await calls.transport.send(url, outgoing);
  return reply.status === 200 && url.startsWith('/openapi.json')
    ? servedFrom(`http://${request.headers.host}`, reply)
    : reply;
}

function fail(response: ServerResponse, error: unknown): void {
  if (error instanceof Problem) return sendProblem(response, error);
  console.error(printable(messageOf(error)));
  if (!(error instanceof SkillgateError)) {
    return sendProblem(response, new Problem('internal_error', "see the proxy's log", { executed: 'unknown' }));
  }
  const { code, message: detail, retryable, executed, invocationId } = error;
  const about = { type: `urn:skillgate:problem:${code}`, title: 'The proxy got no verified answer', status: 502 };
  if (invocationId) response.setHeader(HEADERS.invocationId, invocationId);
  response.writeHead(502, { 'content-type': PROBLEM_TYPE });
  response.end(JSON.stringify({ ...about, detail, code, retryable, executed }));
}

export function createProxy(calls: Calls, maxInputBytes: number): RequestListener {
  return (request, response) => {
    const caller = new AbortController();
    response.on('close', () => response.writableEnded || caller.abort());
    answer(calls, request, maxInputBytes, caller.signal)
      .then(({ status, headers, body }) => {
        response.writeHead(status, { ...only(SENT_BACK, headers), 'content-length': body.length }).end(body);
      })
      .catch((error: unknown) => caller.signal.aborted || fail(response, error));
  };
}

import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Logger } from 'pino';
import { HEADERS } from '../api/names.ts';
import { messageOf, Problem } from '../api/problem.ts';
import { invoke, type Handler } from './invocation.ts';
import type { SkillMetrics } from './metrics.ts';

const DEFAULT_PORT = '8080';
/** Longer than the usual 60 s of a client's pool, so that the client is always the one to close an idle connection. */
const KEEP_ALIVE_MS = 75_000;

export interface ListenOptions {
  /** Default: `$PORT`, or else 8080. 0 takes a free port. */
  readonly port?: number;
  /** Default: `$HOST`, or else every interface. */
  readonly host?: string;
}

export interface SkillServer {
  readonly url: string;
  /** Stops listening, and resolves once the calls in progress are answered. */
  close(): Promise<void>;
}

interface ServerOptions extends ListenOptions {
  readonly handler: Handler;
  readonly log: Logger;
  readonly metrics?: SkillMetrics;
}

interface Answer {
  readonly status: number;
  readonly body: string;
  readonly type?: string;
}

/** Serves the skill protocol. On SIGTERM or SIGINT it answers the calls in progress and ends the process. */
export async function serveSkill(options: ServerOptions): Promise<SkillServer> {
  let unanswered = 0;
  // `server.close` alone waits for connections that a client has opened and not yet used.
  const hangUpIfDrained = (): void => {
    if (!server.listening && unanswered === 0) server.closeAllConnections();
  };
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    unanswered++;
    response.once('close', () => {
      unanswered--;
      hangUpIfDrained();
    });
    void route(options, request, response).then(({ status, body, type = 'application/json' }) => {
      if (!server.listening) response.setHeader('connection', 'close');
      response.writeHead(status, { 'content-type': type, 'content-length': Buffer.byteLength(body) }).end(body);
    });
  });
  server.listen(
    options.port ?? portOf(process.env.PORT || DEFAULT_PORT),
    options.host ?? (process.env.HOST || undefined),
  );
  await once(server, 'listening');

  const closed = new Promise<void>((resolve) => server.once('close', resolve));
  const close = async (): Promise<void> => {
    server.close();
    hangUpIfDrained();
    await closed;
    process.off('SIGTERM', drain).off('SIGINT', drain);
  };
  const drain = (): void => void close().then(() => process.exit(0));
  process.on('SIGTERM', drain).on('SIGINT', drain);

  const { address, family, port } = server.address() as AddressInfo;
  const url = `http://${family === 'IPv6' ? `[${address}]` : address}:${port}`;
  options.log.info({ url }, 'listening');
  return { url, close };
}

function portOf(text: string): number {
  if (!/^\d+$/.test(text)) throw new Error(`PORT must be a port number, and is "${text}"`);
  return Number(text);
}

async function route(options: ServerOptions, request: IncomingMessage, response: ServerResponse): Promise<Answer> {
  const { metrics } = options;
  const target = `${request.method} ${request.url?.split('?', 1)[0]}`;
  if (target === 'GET /healthz') return { status: 200, body: '{"status":"ok"}' };
  if (target === 'GET /metrics' && metrics) return { status: 200, body: await metrics.text(), type: metrics.type };
  if (target !== 'POST /invoke') return failure(404, 'A skill serves POST /invoke and GET /healthz');
  const finish = metrics?.startCall();
  const answer = await call(options, request, response);
  finish?.(answer.status);
  return answer;
}

async function call(
  { handler, log }: ServerOptions,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<Answer> {
  try {
    return { status: 200, body: await invoke(handler, request, response) };
  } catch (error) {
    if (error instanceof Problem) return failure(error.status, error.message);
    log.error({ err: error, invocationId: request.headers[HEADERS.invocationId] }, 'the skill failed');
    return failure(500, messageOf(error));
  }
}

function failure(status: number, message: string): Answer {
  return { status, body: JSON.stringify({ message }) };
}

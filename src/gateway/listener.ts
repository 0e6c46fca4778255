import { once } from 'node:events';
import { createServer, ServerResponse, type IncomingMessage, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { messageOf } from '../api/problem.ts';

/** Above the 60 s of common load balancers, so that it is never our side that closes a socket which they reuse. */
const KEEP_ALIVE_MS = 75_000;

const LINGER_MS = 250;
const SWEEP_MS = 100;

export interface Listener {
  readonly url: string;
  /**
   * Resolves when the calls in flight have been answered. Closing an idle connection can fail a call that is just
   * being sent, so clients first get `lingerMs` to use theirs once more and be told to close it.
   */
  close(lingerMs?: number): Promise<void>;
}

export async function listen(handler: RequestListener, port: number, host: string | undefined): Promise<Listener> {
  let draining = false;
  /** Tells the client of a call that was already in flight. express gives its responses another prototype. */
  class DrainAware<Request extends IncomingMessage> extends ServerResponse<Request> {
    override writeHead(status: number, ...rest: []): this {
      if (draining) this.setHeader('connection', 'close');
      return super.writeHead(status, ...rest);
    }
  }
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS, ServerResponse: DrainAware }, (request, response) => {
    if (draining) response.setHeader('connection', 'close');
    handler(request, response);
  });
  await once(server.listen({ port, host, backlog: 4096 }), 'listening').catch((error: unknown) => {
    throw new Error(`cannot listen on port ${port}: ${messageOf(error)}`, { cause: error });
  });
  return {
    url: `http://${host ?? 'localhost'}:${(server.address() as AddressInfo).port}`,
    async close(lingerMs = LINGER_MS) {
      draining = true;
      const connections = promisify(server.getConnections.bind(server));
      const lingerUntil = performance.now() + lingerMs;
      do await sleep(SWEEP_MS);
      while (performance.now() < lingerUntil && (await connections()) > 0);
      const sweeper = setInterval(() => server.closeIdleConnections(), SWEEP_MS);
      await once(server.close(), 'close');
      clearInterval(sweeper);
    },
  };
}

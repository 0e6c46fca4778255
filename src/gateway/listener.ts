import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf } from '../api/problem.ts';

/** Above the 60 s of common load balancers, so that it is never our side that closes a socket which they reuse. */
const KEEP_ALIVE_MS = 75_000;

/** While draining, how long a client has to use its open connection once more and be told to close it. */
const LINGER_MS = 250;

export interface Listener {
  readonly url: string;
  /** Takes no new connection, and resolves when the calls in flight have been answered. */
  close(): Promise<void>;
}

export async function listen(handler: RequestListener, port: number, host: string | undefined): Promise<Listener> {
  let draining = false;
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    if (draining) response.setHeader('connection', 'close');
    handler(request, response);
  });
  await once(server.listen({ port, host, backlog: 4096 }), 'listening').catch((error: unknown) => {
    throw new Error(`cannot listen on port ${port}: ${messageOf(error)}`, { cause: error });
  });
  return {
    url: `http://${host ?? 'localhost'}:${(server.address() as AddressInfo).port}`,
    async close() {
      draining = true;
      await new Promise((resolve) => setTimeout(resolve, LINGER_MS));
      const sweeper = setInterval(() => server.closeIdleConnections(), LINGER_MS);
      await once(server.close(), 'close');
      clearInterval(sweeper);
    },
  };
}

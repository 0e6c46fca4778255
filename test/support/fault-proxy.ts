import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Agent, createServer, request } from 'node:https';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream';
import { linesOf } from '../../src/kube/wire.ts';
import { adminKubeconfig, plane } from './cluster.ts';

/**
 * The API server keeps loopback out of EndpointSlices, and a test's stand-in pods listen nowhere else. So a slice names
 * this address, which is reserved for documentation, and whoever reads it through the proxy sees 127.0.0.1.
 */
export const POD_ADDRESS = '198.51.100.1';

export interface SeenRequest {
  readonly method: string;
  readonly url: URL;
  readonly isWatch: boolean;
  readonly at: number;
  /** Until its answer ends or its connection closes. */
  open: boolean;
}

/** Returns true if it has dealt with the request, even by leaving it unanswered. */
export type Fault = (seen: SeenRequest, response: ServerResponse, incoming: IncomingMessage) => boolean;

/** Stands in front of the real API server, notes every request, and breaks those that a test wants broken. */
export class FaultProxy {
  readonly requests: SeenRequest[] = [];
  connections = 0;
  fault: Fault | undefined;
  readonly #cert = readFileSync(plane.certFile);
  readonly #agent = new Agent({ ca: this.#cert, keepAlive: true });
  readonly #server = createServer(
    { cert: this.#cert, key: readFileSync(plane.keyFile), requestCert: true, rejectUnauthorized: false },
    (incoming, response) => this.#handle(incoming, response),
  );

  static async start() {
    const proxy = new FaultProxy();
    proxy.#server.keepAliveTimeout = 90_000;
    proxy.#server.on('secureConnection', () => proxy.connections++);
    await once(proxy.#server.listen(0, '127.0.0.1'), 'listening');
    return proxy;
  }

  get url() {
    return `https://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  get openWatches() {
    return this.requests.filter((seen) => seen.isWatch && seen.open);
  }

  /** The administrator's, through this proxy. */
  kubeconfig() {
    return adminKubeconfig(this.url);
  }

  dropConnections() {
    this.#server.closeAllConnections();
  }

  /** Resets every connection, now and until `heal`. */
  cutOff() {
    this.fault = (_seen, response) => Boolean(response.destroy());
    this.dropConnections();
  }

  heal() {
    this.fault = undefined;
  }

  async close() {
    this.#server.close();
    this.dropConnections();
    this.#agent.destroy();
    await once(this.#server, 'close');
  }

  #handle(incoming: IncomingMessage, response: ServerResponse) {
    const { method = 'GET', headers } = incoming;
    const url = new URL(plane.server + incoming.url);
    const seen = { method, url, isWatch: url.searchParams.has('watch'), at: performance.now(), open: true };
    this.requests.push(seen);
    response.once('close', () => (seen.open = false));
    if (this.fault?.(seen, response, incoming)) return;

    const outgoing = request(url, { method, headers, agent: this.#agent }, (answer) => {
      const { 'content-length': _, ...answerHeaders } = answer.headers;
      response.writeHead(answer.statusCode!, answerHeaders).flushHeaders();
      if (url.pathname.includes('/endpointslices')) pipeline(answer, withLoopbackPods, response, () => {});
      else pipeline(answer, response, () => {});
      response.once('close', () => answer.destroy());
    });
    outgoing.on('error', () => response.destroy());
    incoming.pipe(outgoing);
  }
}

async function* withLoopbackPods(chunks: AsyncIterable<Buffer>) {
  for await (const line of linesOf(chunks)) yield `${line.toString().replaceAll(`"${POD_ADDRESS}"`, '"127.0.0.1"')}\n`;
}

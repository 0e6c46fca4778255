import { Client, type Dispatcher } from 'undici';
import { Problem, type Executed } from '../api/problem.ts';
import type { Stoppable } from './call.ts';

export interface Outbound {
  readonly origin: string;
  readonly method: string;
  readonly path: string;
  /** Names and values in turn. */
  readonly headers: string[];
  readonly body: Buffer | undefined;
}

export interface Reply {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly body: Buffer;
}

export interface ConnectionOptions {
  readonly connectTimeoutMs: number;
  readonly maxBodyBytes: number;
  /** Connections are replaced after this long, so that a balancer which picks once for each spreads the calls. */
  readonly lifetimeMs: number;
}

/** Below the idle limit of common servers (gunicorn has 2 s), so that a socket is never reused as its server closes it. */
const IDLE_MS = 1000;

interface Connection {
  readonly client: Client;
  readonly retiresAt: number;
}

/** One request on one connection. It knows whether anything was sent, which decides if a write may be tried again. */
class Exchange implements Dispatcher.DispatchHandler {
  readonly #resolve: (reply: Reply) => void;
  readonly #reject: (problem: Problem) => void;
  readonly #maxBytes: number;
  readonly #chunks: Buffer[] = [];
  #size = 0;
  #status = 0;
  #headers: Reply['headers'] = {};
  #executed: Executed = 'no';

  constructor(resolve: (reply: Reply) => void, reject: (problem: Problem) => void, maxBytes: number) {
    this.#resolve = resolve;
    this.#reject = reject;
    this.#maxBytes = maxBytes;
  }

  onRequestStart(): void {
    this.#executed = 'unknown';
  }

  onResponseStart(_controller: Dispatcher.DispatchController, status: number, headers: Reply['headers']): void {
    this.#status = status;
    this.#headers = headers;
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    this.#chunks.push(chunk);
    if ((this.#size += chunk.length) <= this.#maxBytes) return;
    this.#executed = 'yes';
    controller.abort(new Problem('invalid_output', `the output is larger than the limit of ${this.#maxBytes} bytes`));
  }

  onResponseEnd(): void {
    this.#resolve({ status: this.#status, headers: this.#headers, body: Buffer.concat(this.#chunks, this.#size) });
  }

  onResponseError(_controller: unknown, error: Error & { code?: string }): void {
    const executed = this.#executed;
    if (error instanceof Problem) return this.#reject(error.with({ executed }));
    const why = error.code ?? error.name;
    this.#reject(
      executed === 'no'
        ? new Problem('skill_unavailable', `the skill cannot be reached (${why})`, { cause: error })
        : new Problem('skill_failed', `the skill dropped the connection (${why})`, { cause: error, executed }),
    );
  }
}

/** HTTP connections to skills. The one used last is used next, so that few stay open and they stay warm. */
export class Connections {
  readonly #options: ConnectionOptions;
  readonly #idle = new Map<string, Connection[]>();
  readonly #sweeper: NodeJS.Timeout;

  constructor(options: ConnectionOptions) {
    this.#options = options;
    this.#sweeper = setInterval(() => this.#retire(performance.now()), options.lifetimeMs).unref();
  }

  /** Follows no redirect and has no timeout but the call's own. Rejects with a problem that has the right `executed`. */
  async send(request: Outbound, call: Stoppable): Promise<Reply> {
    if (call.stopped) throw call.stopped;
    const connection = this.#idle.get(request.origin)?.pop() ?? this.#open(request.origin);
    try {
      const reply = await new Promise<Reply>((resolve, reject) => {
        const exchange = new Exchange(resolve, reject, this.#options.maxBodyBytes);
        call.onStop = (reason) => exchange.onResponseError(undefined, reason);
        connection.client.dispatch(request, exchange);
      });
      this.#keep(request.origin, connection);
      return reply;
    } catch (error) {
      void connection.client.destroy();
      throw error;
    } finally {
      call.onStop = undefined;
    }
  }

  close(): void {
    clearInterval(this.#sweeper);
    this.#retire(Infinity);
  }

  #open(origin: string): Connection {
    const { connectTimeoutMs: connectTimeout, lifetimeMs } = this.#options;
    const timeouts = { connectTimeout, keepAliveTimeout: IDLE_MS, headersTimeout: 0, bodyTimeout: 0 };
    // Spread out, so that connections opened together do not all close together.
    const retiresAt = performance.now() + lifetimeMs * (1 - Math.random() / 2);
    return { client: new Client(origin, { ...timeouts, allowH2: false }), retiresAt };
  }

  #keep(origin: string, connection: Connection): void {
    const idle = this.#idle.get(origin);
    if (performance.now() >= connection.retiresAt) void connection.client.close();
    else if (idle) idle.push(connection);
    else this.#idle.set(origin, [connection]);
  }

  #retire(now: number): void {
    const all = [...this.#idle];
    this.#idle.clear();
    for (const [origin, idle] of all) {
      for (const connection of idle) {
        if (now >= connection.retiresAt) void connection.client.close();
        else this.#keep(origin, connection);
      }
    }
  }
}

import type { Stoppable } from './call.ts';
import { Connection } from './http1/connection.ts';
import type { Outbound, Reply } from './http1/messages.ts';

export type { Outbound, Reply };

export interface ConnectionOptions {
  readonly connectTimeoutMs: number;
  readonly maxBodyBytes: number;
  /** Connections are replaced after this long, so that a balancer which picks once for each spreads the calls. */
  readonly lifetimeMs: number;
}

/** Below the idle limit of common servers (gunicorn has 2 s), so that a socket is never reused as its server closes it. */
const IDLE_MS = 1000;

interface Pooled {
  readonly connection: Connection;
  readonly retiresAt: number;
  usableUntil: number;
}

/** HTTP connections to skills. The one used last is used next, so that few stay open and they stay warm. */
export class Connections {
  readonly #options: ConnectionOptions;
  readonly #idle = new Map<string, Pooled[]>();
  readonly #sweeper: NodeJS.Timeout = setInterval(() => this.#sweep(performance.now()), IDLE_MS).unref();

  constructor(options: ConnectionOptions) {
    this.#options = options;
  }

  /** Follows no redirect and has no timeout but the call's own. Rejects with a problem that has the right `executed`. */
  send(request: Outbound, call: Stoppable): Promise<Reply> {
    if (call.stopped) return Promise.reject(call.stopped);
    const pooled = this.#take(request.origin);
    const { connection } = pooled;
    return new Promise((resolve, reject) => {
      call.onStop = (reason) => connection.close(reason);
      connection.send({
        request,
        answered: (response, reusable) => {
          call.onStop = undefined;
          if (reusable) this.#keep(request.origin, pooled, response.head.idleSeconds);
          else connection.close();
          resolve(response);
        },
        failed: (problem) => {
          call.onStop = undefined;
          reject(problem);
        },
      });
    });
  }

  close(): void {
    clearInterval(this.#sweeper);
    this.#sweep(Infinity);
  }

  #take(origin: string): Pooled {
    const now = performance.now();
    const idle = this.#idle.get(origin);
    for (let pooled; (pooled = idle?.pop());) {
      if (pooled.connection.open && now < pooled.usableUntil) return pooled;
      pooled.connection.close();
    }
    const { connectTimeoutMs, maxBodyBytes, lifetimeMs } = this.#options;
    // Spread out, so that connections opened together do not all close together.
    const retiresAt = now + lifetimeMs * (1 - Math.random() / 2);
    return { connection: new Connection(origin, connectTimeoutMs, maxBodyBytes), retiresAt, usableUntil: retiresAt };
  }

  #keep(origin: string, pooled: Pooled, serversIdleSeconds: number | undefined): void {
    const idleMs = serversIdleSeconds === undefined ? IDLE_MS : (serversIdleSeconds * 1000) / 2;
    pooled.usableUntil = Math.min(performance.now() + idleMs, pooled.retiresAt);
    const idle = this.#idle.get(origin);
    if (idle) idle.push(pooled);
    else this.#idle.set(origin, [pooled]);
  }

  #sweep(now: number): void {
    for (const [origin, idle] of this.#idle) {
      const usable = idle.filter(({ usableUntil }) => now < usableUntil);
      for (const { connection, usableUntil } of idle) if (now >= usableUntil) connection.close();
      if (usable.length > 0) this.#idle.set(origin, usable);
      else this.#idle.delete(origin);
    }
  }
}

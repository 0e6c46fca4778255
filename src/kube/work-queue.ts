import type { Logger } from 'pino';
import { messageOf } from '../api/problem.ts';
import { backoffMs } from './backoff.ts';

export interface WorkQueueOptions {
  /** One pass over a key. If it rejects, the key is tried again after a delay that grows with each failure. */
  readonly handle: (key: string) => Promise<void>;
  readonly concurrency: number;
  readonly log: Logger;
}

const MAX_BACKOFF_MS = 30_000;

/** Runs one pass at a time for each key, in order of arrival. A key added many times while it waits gets one pass. */
export class WorkQueue {
  readonly #options: WorkQueueOptions;
  readonly #waiting = new Set<string>();
  /** Keys that go before all others that wait. */
  readonly #urgent = new Set<string>();
  readonly #running = new Map<string, Promise<void>>();
  /** Added while running: that pass may have read the state too early. */
  readonly #dirty = new Set<string>();
  readonly #delayed = new Map<string, { readonly dueAt: number; readonly timer: NodeJS.Timeout }>();
  readonly #failures = new Map<string, number>();
  #state: 'new' | 'started' | 'stopped' = 'new';

  constructor(options: WorkQueueOptions) {
    this.#options = options;
  }

  /** Keys that wait for a free worker. */
  get depth(): number {
    return this.#waiting.size;
  }

  add(key: string): void {
    (this.#running.has(key) ? this.#dirty : this.#waiting).add(key);
    this.#dispatch();
  }

  /** For a pass that a caller is waiting on. */
  addFirst(key: string): void {
    this.#urgent.add(key);
    this.add(key);
  }

  /** Of several delays for one key, the one that ends first holds. */
  addAfter(key: string, delayMs: number): void {
    const dueAt = performance.now() + delayMs;
    const earlier = this.#delayed.get(key);
    if (this.#state === 'stopped' || (earlier && earlier.dueAt <= dueAt)) return;
    clearTimeout(earlier?.timer);
    const timer = setTimeout(() => {
      this.#delayed.delete(key);
      this.add(key);
    }, delayMs);
    this.#delayed.set(key, { dueAt, timer });
  }

  /** Until then keys only gather, so that no pass sees a cache that is still filling. */
  start(): void {
    if (this.#state === 'new') this.#state = 'started';
    this.#dispatch();
  }

  /** Begins no further pass, and waits for those under way. */
  async stop(): Promise<void> {
    this.#state = 'stopped';
    for (const { timer } of this.#delayed.values()) clearTimeout(timer);
    await Promise.all(this.#running.values());
  }

  #dispatch(): void {
    for (const keys of [this.#urgent, this.#waiting]) {
      for (const key of keys) {
        if (this.#state !== 'started' || this.#running.size >= this.#options.concurrency) return;
        if (this.#waiting.delete(key)) this.#running.set(key, this.#pass(key));
      }
    }
  }

  async #pass(key: string): Promise<void> {
    // Lets the caller of `add` finish its own changes, and keeps passes that do no I/O from starving the event loop.
    await new Promise(setImmediate);
    this.#dirty.delete(key);
    this.#urgent.delete(key);
    try {
      await this.#options.handle(key);
      this.#failures.delete(key);
    } catch (error) {
      this.#retry(key, error);
    }
    this.#running.delete(key);
    if (this.#dirty.delete(key)) this.#waiting.add(key);
    this.#dispatch();
  }

  #retry(key: string, error: unknown): void {
    if (this.#state === 'stopped') return;
    const failures = (this.#failures.get(key) ?? 0) + 1;
    this.#failures.set(key, failures);
    this.#options.log.warn({ key, failures, error: messageOf(error) }, 'Pass failed; retrying');
    this.addAfter(key, backoffMs(failures, MAX_BACKOFF_MS));
  }
}

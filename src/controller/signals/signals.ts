import { backoffMs, pause } from '../../kube/backoff.ts';
import type { SignalsAnswer } from '../../registry/control.ts';
import type { Term } from '../cluster/caches.ts';
import type { Gateways } from '../publishing/gateways.ts';
import { Readings, type Reading } from './readings.ts';

/** How stale a counter may be. What is urgent ends the wait at once. */
const WAIT_MS = 1000;
const MAX_BACKOFF_MS = 2000;

/** Keeps a long poll open to every gateway replica for as long as the term lasts. */
export class Signals {
  readonly #term: Pick<Term, 'signal' | 'log'>;
  readonly #gateways: Pick<Gateways, 'signals'>;
  readonly #readings = new Readings();
  readonly #polls = new Map<string, AbortController>();
  readonly #listeners: ((key: string) => void)[] = [];

  constructor(term: Pick<Term, 'signal' | 'log'>, gateways: Pick<Gateways, 'signals'>) {
    this.#term = term;
    this.#gateways = gateways;
  }

  of(key: string, revision: string): Reading {
    return this.#readings.of(key, revision);
  }

  /** Names each entry whose reading has changed in more than its idle time. */
  subscribe(listener: (key: string) => void): void {
    this.#listeners.push(listener);
  }

  /** Polls these replicas from now on, and no others. */
  follow(replicas: readonly string[]): void {
    for (const address of replicas) {
      if (this.#polls.has(address)) continue;
      const poll = new AbortController();
      this.#polls.set(address, poll);
      this.#tell(this.#readings.unheard(address));
      void this.#poll(address, poll.signal);
    }
    for (const [address, poll] of this.#polls) {
      if (replicas.includes(address)) continue;
      poll.abort();
      this.#polls.delete(address);
      this.#tell(this.#readings.left(address));
    }
  }

  async #poll(address: string, left: AbortSignal): Promise<void> {
    const { signal, log } = this.#term;
    const over = (): boolean => signal.aborted || left.aborted;
    let last: SignalsAnswer | undefined;
    let failures = 0;
    while (!over()) {
      try {
        last = await this.#gateways.signals(address, { after: last?.cursor, waitMs: WAIT_MS });
      } catch (error) {
        if (over()) return;
        if (failures++ === 0) log.warn({ err: error }, 'A gateway replica does not answer');
        last = undefined;
        this.#tell(this.#readings.unheard(address));
        await pause(backoffMs(failures, MAX_BACKOFF_MS), signal);
        continue;
      }
      failures = 0;
      if (!over()) this.#tell(this.#readings.heard(address, last));
    }
  }

  #tell(keys: ReadonlySet<string>): void {
    for (const key of keys) for (const listener of this.#listeners) listener(key);
  }
}

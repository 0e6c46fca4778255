import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import type { Logger } from 'pino';
import { messageOf } from '../api/problem.ts';
import { pause } from './backoff.ts';
import type { KubeClient } from './client.ts';
import { LeaseLock } from './lease.ts';

export interface ElectionOptions {
  readonly namespace: string;
  readonly name: string;
  readonly leaseSeconds?: number;
  /** Ends the candidacy. */
  readonly signal: AbortSignal;
  readonly log: Logger;
}

/** One term's work. It must return soon after `term` aborts, and should write through `client.until(term)`. */
export type Work = (term: AbortSignal) => Promise<void>;

const LEASE_SECONDS = 15;
/** As shares of the Lease's life. A leader that cannot renew stops a third of it before anyone else may start. */
const RETRY_SHARE = 2 / 15;
const TERM_SHARE = 2 / 3;

/**
 * Runs `work` whenever this process holds the Lease, and stands again after losing it. Ends when the signal aborts
 * or `work` rejects, having released the Lease.
 */
export function whileLeading(client: KubeClient, options: ElectionOptions, work: Work): Promise<void> {
  return new Candidate(client, options).stand(work);
}

class Candidate {
  readonly #client: KubeClient;
  readonly #signal: AbortSignal;
  readonly #log: Logger;
  readonly #lock: LeaseLock;
  readonly #leaseMs: number;

  constructor(client: KubeClient, { namespace, name, leaseSeconds = LEASE_SECONDS, signal, log }: ElectionOptions) {
    const identity = `${hostname()}_${randomUUID()}`;
    this.#client = client;
    this.#signal = signal;
    this.#log = log.child({ lease: name, identity });
    this.#lock = new LeaseLock({ namespace, name, identity, leaseSeconds });
    this.#leaseMs = leaseSeconds * 1000;
  }

  async stand(work: Work): Promise<void> {
    try {
      while (!this.#signal.aborted) {
        const askedAt = performance.now();
        if (await this.#claim(this.#signal)) await this.#lead(work, askedAt);
        await pause(this.#leaseMs * RETRY_SHARE, this.#signal);
      }
    } finally {
      await this.#lock
        .release(this.#impatientClient())
        .catch((error) => this.#log.warn({ error: messageOf(error) }, 'Could not release the Lease'));
    }
  }

  async #lead(work: Work, askedAt: number): Promise<void> {
    this.#log.info('Started leading');
    const over = new AbortController();
    const term = AbortSignal.any([this.#signal, over.signal]);
    const renewing = this.#renew(term, askedAt, () => over.abort(new Error('no longer the leader')));
    try {
      await work(term);
    } finally {
      over.abort();
      await renewing;
      this.#log.info('Stopped leading');
    }
  }

  /** Time counts from when a claim was sent, since others may have seen it long before its answer reached us. */
  async #renew(term: AbortSignal, firstAskedAt: number, resign: () => void): Promise<void> {
    const resignAfter = (askedAt: number): NodeJS.Timeout =>
      setTimeout(resign, Math.max(0, askedAt + this.#leaseMs * TERM_SHARE - performance.now()));
    let expiry = resignAfter(firstAskedAt);
    while (!term.aborted) {
      await pause(this.#leaseMs * RETRY_SHARE, term);
      const askedAt = performance.now();
      const held = await this.#claim(term);
      if (held === false) resign();
      if (!held) continue;
      clearTimeout(expiry);
      expiry = resignAfter(askedAt);
    }
    clearTimeout(expiry);
  }

  /** Gives nothing if the API server did not say. */
  async #claim(signal: AbortSignal): Promise<boolean | undefined> {
    try {
      return await this.#lock.claim(this.#impatientClient().until(signal));
    } catch (error) {
      if (!signal.aborted) this.#log.warn({ error: messageOf(error) }, 'Could not claim the Lease');
      return undefined;
    }
  }

  /** One request that hangs must leave time for another within the term. */
  #impatientClient(): KubeClient {
    return this.#client.until(AbortSignal.timeout(Math.round((this.#leaseMs * TERM_SHARE) / 2)));
  }
}

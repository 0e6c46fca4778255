import { hash } from 'node:crypto';
import type { Kysely } from 'kysely';
import { Problem } from '../api/problem.ts';
import type { Store } from '../store/store.ts';

const SWEEP_EVERY_MS = 60_000;
const SWEEP_BATCH = 1000;

export interface ExpiringRow {
  id: string;
  /** Milliseconds since the epoch. */
  expires_at: number;
}

/** A row's id has a fixed size and holds none of the text that it was made from. */
export function rowIdOf(...parts: readonly string[]): string {
  return hash('sha256', JSON.stringify(parts), 'base64url');
}

/** A table whose rows expire. It is swept as it is used, so it needs no timer and nothing to close. */
export class ExpiringTable<Tables> {
  readonly #db: unknown;
  readonly #name: string;
  #sweptAt = -Infinity;

  constructor(store: Store, name: keyof Tables & string) {
    this.#db = store.db;
    this.#name = name;
  }

  /** Runs queries. Any failure of the store becomes `audit_unavailable`. */
  async use<Result>(work: (db: Kysely<Tables>) => Promise<Result>): Promise<Result> {
    try {
      const result = await work(this.#db as Kysely<Tables>);
      // No query depends on the sweep, and the next one takes what a failed one leaves.
      if (Date.now() - this.#sweptAt >= SWEEP_EVERY_MS) this.#sweep().catch(() => {});
      return result;
    } catch (cause) {
      throw cause instanceof Problem
        ? cause
        : new Problem('audit_unavailable', 'The store is not answering.', { cause });
    }
  }

  /** Works in batches, so that audit records never wait long for the database. */
  async #sweep(): Promise<void> {
    const now = (this.#sweptAt = Date.now());
    const db = this.#db as Kysely<Record<string, ExpiringRow>>;
    const batch = db.selectFrom(this.#name).select('id').where('expires_at', '<=', now).limit(SWEEP_BATCH);
    // The repeated condition spares a row that another replica renews in the meantime.
    const sweep = db.deleteFrom(this.#name).where('id', 'in', batch).where('expires_at', '<=', now);
    let deleted: bigint;
    do deleted = (await sweep.executeTakeFirstOrThrow()).numDeletedRows;
    while (deleted >= SWEEP_BATCH);
  }
}

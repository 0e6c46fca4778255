import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { destination, pino } from 'pino';
import { messageOf } from '../../api/problem.ts';
import { openStore, SQLITE_FILE, type Store } from '../../store/store.ts';

export interface StoreFlags {
  readonly data?: string;
}

/** Standard output is for a command's result. */
export const log = pino({ level: 'warn' }, destination({ dest: 2, sync: true }));

export function dataDirOf({ data = '.skillgate' }: StoreFlags): string {
  return data;
}

/** Visits a store that a gateway may be using. */
export async function withStore<T>(flags: StoreFlags, work: (store: Store) => Promise<T>): Promise<T> {
  const databaseUrl = process.env.SKILLGATE_DATABASE_URL;
  const dataDir = dataDirOf(flags);
  if (databaseUrl && flags.data !== undefined && existsSync(join(dataDir, SQLITE_FILE))) {
    throw new Error(`${dataDir} holds a store and SKILLGATE_DATABASE_URL names another: leave out one of them`);
  }
  const store = await openStore({ dataDir, databaseUrl, log, existing: true }).catch((cause: unknown) => {
    // The URL may hold a password. A name with several addresses fails with one error for each.
    const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
    throw new Error(`cannot open the store in ${databaseUrl ? 'SKILLGATE_DATABASE_URL' : dataDir}: ${reason}`, {
      cause,
    });
  });
  return work(store).finally(() => store.close());
}

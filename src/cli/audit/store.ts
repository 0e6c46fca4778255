import { destination, pino } from 'pino';
import { openStore, type Store } from '../../store/store.ts';

export interface StoreFlags {
  readonly data: string;
}

/** Standard output is for a command's result. */
export const log = pino({ level: 'warn' }, destination({ dest: 2, sync: true }));

/** Visits a store that a gateway may be using. */
export async function withStore<T>({ data }: StoreFlags, work: (store: Store) => Promise<T>): Promise<T> {
  const store = await openStore({
    dataDir: data,
    databaseUrl: process.env.SKILLGATE_DATABASE_URL,
    log,
    existing: true,
  });
  return work(store).finally(() => store.close());
}

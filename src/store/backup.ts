import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, open, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type Kysely, sql } from 'kysely';
import type { Logger } from 'pino';
import { openStore, SQLITE_FILE, type Store } from './store.ts';

const ROWS_AT_ONCE = 256;
/** One row of a table with bytes can be tens of megabytes. */
const ROWS_WITH_BYTES_AT_ONCE = 8;

type AnyTables = Record<string, Record<string, unknown>>;

/** Copies one moment of a live store, of either engine, to a SQLite store in `folder`. Resolves to its file. */
export async function backUp(
  store: Store,
  folder: string,
  log: Logger,
  onProgress: (rows: number) => void,
): Promise<string> {
  const file = join(folder, SQLITE_FILE);
  if (existsSync(file)) throw new Error(`${file} exists already, and a backup overwrites nothing`);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  // An unfinished copy must never pass for a backup.
  const staging = await mkdtemp(join(folder, 'unfinished-'));
  const copy = await open(join(staging, SQLITE_FILE), 'wx', 0o600);
  try {
    if (store.engine === 'sqlite') await sql`vacuum into ${join(staging, SQLITE_FILE)}`.execute(store.db);
    else {
      const target = await openStore({ dataDir: staging, log });
      await copyTables(store, target, onProgress).finally(() => target.close());
    }
    await copy.sync();
    await rename(join(staging, SQLITE_FILE), file);
  } finally {
    await copy.close();
    await rm(staging, { recursive: true });
  }
  return file;
}

async function migrationsOf({ db }: Store): Promise<string> {
  return (await db.selectFrom('store_migrations').select('name').execute())
    .map(({ name }) => name)
    .sort()
    .join();
}

async function copyTables(source: Store, target: Store, onProgress: (rows: number) => void): Promise<void> {
  if ((await migrationsOf(source)) !== (await migrationsOf(target))) {
    throw new Error('the database belongs to another version of Skillgate: back it up with that version, or pg_dump');
  }
  const tables = (await target.db.introspection.getTables()).filter(({ name }) => name !== 'store_migrations');
  const snapshot = source.db.transaction().setIsolationLevel('repeatable read');
  let copied = 0;
  await snapshot.execute((from) =>
    (target.db as unknown as Kysely<AnyTables>).transaction().execute(async (to) => {
      for (const { name, columns } of tables) {
        const list = sql.join(columns.map((column) => sql.ref(column.name)));
        const hasBytes = columns.some(({ dataType }) => dataType.toLowerCase() === 'blob');
        const count = sql.lit(hasBytes ? ROWS_WITH_BYTES_AT_ONCE : ROWS_AT_ONCE);
        await sql`declare copied cursor for select ${list} from ${sql.table(name)}`.execute(from);
        for (;;) {
          const { rows } = await sql<AnyTables[string]>`fetch ${count} from copied`.execute(from);
          if (rows.length === 0) break;
          await to.insertInto(name).values(rows).execute();
          onProgress((copied += rows.length));
        }
        await sql`close copied`.execute(from);
      }
    }),
  );
}

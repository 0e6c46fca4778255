import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, open, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type Kysely, sql } from 'kysely';
import type { Logger } from 'pino';
import { openStore, SQLITE_FILE, type Store } from './store.ts';

const ROWS_AT_ONCE = 64;

type AnyTables = Record<string, Record<string, unknown>>;

/** Copies one moment of a live store, of either engine, to a SQLite store in `folder`. Resolves to its file. */
export async function backUp(store: Store, folder: string, log: Logger): Promise<string> {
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
      await copyTables(store, target).finally(() => target.close());
    }
    await copy.sync();
    await rename(join(staging, SQLITE_FILE), file);
  } finally {
    await copy.close();
    await rm(staging, { recursive: true });
  }
  return file;
}

async function copyTables(source: Store, target: Store): Promise<void> {
  const tables = (await target.db.introspection.getTables()).filter(({ name }) => name !== 'store_migrations');
  const snapshot = source.db.transaction().setIsolationLevel('repeatable read');
  await snapshot.execute((from) =>
    (target.db as unknown as Kysely<AnyTables>).transaction().execute(async (to) => {
      for (const { name, columns } of tables) {
        const list = sql.join(columns.map((column) => sql.ref(column.name)));
        await sql`declare copied cursor for select ${list} from ${sql.table(name)}`.execute(from);
        for (;;) {
          const { rows } = await sql<AnyTables[string]>`fetch ${sql.lit(ROWS_AT_ONCE)} from copied`.execute(from);
          if (rows.length === 0) break;
          await to.insertInto(name).values(rows).execute();
        }
        await sql`close copied`.execute(from);
      }
    }),
  );
}

import { existsSync } from 'node:fs';
import { appendFile, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { Kysely } from 'kysely';
import type { Logger } from 'pino';
import type { Engine, EngineName } from './engine.ts';
import { migrate, pendingMigrations } from './migrate.ts';
import type { Tables } from './tables.ts';

export const SQLITE_FILE = 'skillgate.db';

const LEDGER_MIGRATION = '0001-ledger';

export interface StoreOptions {
  /** Where SQLite keeps its file. Unused when there is a `databaseUrl`. */
  readonly dataDir: string;
  readonly databaseUrl?: string;
  readonly log: Logger;
  /** For commands that visit a gateway's store: nothing is created or migrated, and queries have no time limit. */
  readonly existing?: boolean;
}

export interface Store extends Pick<Engine, 'batch' | 'usage' | 'close'> {
  readonly engine: EngineName;
  readonly db: Kysely<Tables>;
  /** For lookups too short to hold up a commit. SQLite starts no reading thread for them, which saves its memory. */
  readonly brief: Kysely<Tables>;
}

export async function openStore(options: StoreOptions): Promise<Store> {
  const setup = await connect(options, true);
  try {
    const pending = await pendingMigrations(options.existing ? setup.db : setup.brief, setup.engine);
    // An older store stays readable as it is: evidence must not have to change in order to be checked.
    if (options.existing && pending.includes(LEDGER_MIGRATION)) throw new Error('no gateway has used this database');
    if (!options.existing && pending.length > 0)
      options.log.info({ applied: await migrate(setup.db, setup.engine) }, 'migrated the store');
  } catch (error) {
    await setup.close();
    throw error;
  }
  if (options.existing || setup.engine === 'sqlite') return setup;
  await setup.close();
  return connect(options, false);
}

async function connect(options: StoreOptions, patient: boolean): Promise<Store> {
  const { name, dialect, briefDialect, ...engine } = options.databaseUrl
    ? (await import('./postgres.ts')).postgresEngine(options.databaseUrl, options.log, patient)
    : (await import('./sqlite.ts')).sqliteEngine(await sqliteFile(options));
  const db = new Kysely<Tables>({ dialect });
  return { ...engine, engine: name, db, brief: briefDialect ? new Kysely<Tables>({ dialect: briefDialect }) : db };
}

async function sqliteFile({ dataDir, existing }: StoreOptions): Promise<string> {
  const file = join(dataDir, SQLITE_FILE);
  if (existsSync(file)) return file;
  if (existing)
    throw new Error(`there is no ${SQLITE_FILE} in it: give the gateway's --data, or set SKILLGATE_DATABASE_URL`);
  // SQLite would make the file readable by all. Its side files take the mode of this one.
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  await appendFile(file, '', { mode: 0o600 });
  return file;
}

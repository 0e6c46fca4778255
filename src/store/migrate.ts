import { readdir } from 'node:fs/promises';
import { extname, parse } from 'node:path';
import { type Kysely, sql } from 'kysely';
import type { EngineName } from './engine.ts';
import type { Tables } from './tables.ts';

/** Raise it with a migration that older code cannot live with. Those that only add leave it, so a rollback works. */
export const FORMAT_VERSION = 1;

const FOLDER = new URL('migrations/', import.meta.url);
const EXTENSION = extname(import.meta.url);
const ADVISORY_LOCK = 0x736b696c;

interface Migration {
  up(db: Kysely<Tables>, engine: EngineName): Promise<void>;
}

/** The migrations that this store lacks, in order. Throws if it is too new. */
export async function pendingMigrations(db: Kysely<Tables>, engine: EngineName): Promise<string[]> {
  const probe =
    engine === 'sqlite'
      ? sql`select 1 from sqlite_schema where name = 'store_migrations'`
      : sql`select 1 from pg_tables where tablename = 'store_migrations' and schemaname = any(current_schemas(false))`;
  const { rows } = await probe.execute(db);
  const applied = rows.length > 0 ? await db.selectFrom('store_migrations').selectAll().execute() : [];
  const format = Math.max(...applied.map((migration) => migration.format));
  if (format > FORMAT_VERSION) {
    throw new Error(
      `the store has format ${format} and this Skillgate knows format ${FORMAT_VERSION}: upgrade it, or restore an older backup`,
    );
  }
  return (await readdir(FOLDER))
    .filter((file) => extname(file) === EXTENSION)
    .map((file) => parse(file).name)
    .filter((name) => !applied.some((migration) => migration.name === name))
    .sort();
}

/** Applies what is pending in one transaction, for which replicas that start together queue. */
export function migrate(db: Kysely<Tables>, engine: EngineName): Promise<string[]> {
  return db.transaction().execute(async (transaction) => {
    if (engine === 'postgres') await sql`select pg_advisory_xact_lock(${ADVISORY_LOCK})`.execute(transaction);
    await transaction.schema
      .createTable('store_migrations')
      .ifNotExists()
      .addColumn('name', 'text', (column) => column.primaryKey())
      .addColumn('format', 'integer', (column) => column.notNull())
      .execute();
    const pending = await pendingMigrations(transaction, engine);
    for (const name of pending) {
      const migration = (await import(new URL(name + EXTENSION, FOLDER).href)) as Migration;
      await migration.up(transaction, engine);
      await transaction.insertInto('store_migrations').values({ name, format: FORMAT_VERSION }).execute();
    }
    return pending;
  });
}

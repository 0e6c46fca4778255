import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { ConflictError } from '../../src/store/engine.ts';
import { Inserts } from '../../src/store/inserts.ts';
import { FORMAT_VERSION, pendingMigrations } from '../../src/store/migrate.ts';
import { onBothStores } from '../support/postgres.ts';

onBothStores('the store', ({ engine, place, open }) => {
  test('is migrated once by replicas that start together', async () => {
    const where = await place();
    const [{ db }] = await Promise.all([open(where), open(where), open(where), open(where)]);
    expect(await pendingMigrations(db, engine)).toEqual([]);
  });

  test('gains a missing migration when a gateway opens it, but not when a command does', async () => {
    const where = await place();
    const { db } = await open(where);
    await db.insertInto('ledger_keys').values({ kid: 'kept', x: '' }).execute();
    for (const table of ['request_nonces', 'budget_accounts', 'idempotency_keys'])
      await db.schema.dropTable(table).execute();
    await db.deleteFrom('store_migrations').where('name', '=', '0002-access').execute();
    await open({ ...where, existing: true });
    expect(await pendingMigrations(db, engine)).toEqual(['0002-access']);
    await open(where);
    expect((await sql`select * from budget_accounts`.execute(db)).rows).toEqual([]);
    expect(await db.selectFrom('ledger_keys').select('kid').execute()).toEqual([{ kid: 'kept' }]);
  });

  test('opens after a later release added to it, and not after one changed its format', async () => {
    const where = await place();
    const { db } = await open(where);
    await db.insertInto('store_migrations').values({ name: '9998-adds', format: FORMAT_VERSION }).execute();
    await open(where);
    await db
      .insertInto('store_migrations')
      .values({ name: '9999-changes', format: FORMAT_VERSION + 1 })
      .execute();
    await expect(open(where)).rejects.toThrow(`the store has format ${FORMAT_VERSION + 1}`);
  });

  test('is not created by a command', async () => {
    await expect(open({ ...(await place()), existing: true })).rejects.toThrow(/no skillgate.db|no gateway has used/);
  });

  test('commits a batch whole or not at all', async () => {
    const { db, batch } = await open();
    const insert = (...kids) =>
      kids.flatMap((kid) => new Inserts(db).into('ledger_keys', [{ kid, x: '' }], 'conflict'));
    await batch(insert('a'));
    await expect(batch(insert('b', 'a'))).rejects.toThrow(ConflictError);
    await expect(batch([...insert('c'), { sql: 'nonsense', parameters: [] }])).rejects.toThrow(/syntax error/);
    await batch(insert('d', 'e'));
    expect((await db.selectFrom('ledger_keys').select('kid').orderBy('kid').execute()).map(({ kid }) => kid)).toEqual([
      'a',
      'd',
      'e',
    ]);
  });
});

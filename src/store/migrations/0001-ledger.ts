import { type ColumnDefinitionBuilder, type Kysely, sql } from 'kysely';
import type { EngineName } from '../engine.ts';

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();
const key = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.primaryKey();

const TERMS = ['namespace', 'family', 'agent', 'failure', 'session', 'trace', 'parent'];

export async function up({ schema }: Kysely<unknown>, engine: EngineName): Promise<void> {
  const sqlite = engine === 'sqlite';
  const rowId = sqlite ? 'integer' : 'bigint';
  const bytes = sqlite ? 'blob' : 'bytea';
  // Ids must sort by their bytes, whatever the database's locale.
  const term = sqlite ? 'text' : sql`text collate "C"`;
  const clustered = sql.raw(sqlite ? 'without rowid' : '');

  await schema
    .createTable('ledger_groups')
    .addColumn('id', rowId, key)
    .addColumn('head', 'text', required)
    .addColumn('signature', 'text', required)
    .addColumn('claims', 'text', required)
    .execute();
  await schema
    .createTable('ledger_payloads')
    .addColumn('id', rowId, key)
    .addColumn('time', 'bigint', required)
    .addColumn('bytes', bytes, required)
    .execute();
  await schema
    .createTable('ledger_intents')
    .addColumn('id', 'text', key)
    .addColumn('deadline', 'bigint', required)
    .addColumn('claims', 'text', required)
    .addColumn('bytes', bytes, required)
    .execute();
  await schema
    .createTable('ledger_contracts')
    .addColumn('digest', 'text', key)
    .addColumn('contract', 'text', required)
    .execute();
  await schema.createTable('ledger_keys').addColumn('kid', 'text', key).addColumn('x', 'text', required).execute();

  const index = schema
    .createTable('ledger_index')
    .addColumn('block', term, required)
    .addColumn('group_id', 'bigint', required)
    .addColumn('place', 'integer', required)
    .addPrimaryKeyConstraint('ledger_index_key', ['block', 'group_id', 'place'])
    .addColumn('skill', term)
    .modifyEnd(clustered);
  await TERMS.reduce((table, name) => table.addColumn(name, term), index).execute();
  for (const name of TERMS) {
    await schema
      .createIndex(`ledger_index_${name}`)
      .on('ledger_index')
      .columns([name, 'block', 'group_id'])
      .where(sql.ref(name), 'is not', null)
      .execute();
  }
}

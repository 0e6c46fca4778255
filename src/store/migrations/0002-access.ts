import type { ColumnDefinitionBuilder, CreateTableBuilder, Kysely } from 'kysely';
import type { EngineName } from '../engine.ts';

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();

export async function up({ schema }: Kysely<unknown>, engine: EngineName): Promise<void> {
  const expiring = (name: string): CreateTableBuilder<string, string> =>
    schema
      .createTable(name)
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('expires_at', 'bigint', required);

  await expiring('request_nonces').execute();
  await expiring('budget_accounts').addColumn('spent', 'bigint', required).execute();
  await expiring('idempotency_keys')
    .addColumn('invocation_id', 'text', required)
    .addColumn('deadline', 'bigint', required)
    .addColumn('secret_id', 'text', required)
    .addColumn('binding', 'text', required)
    .addColumn('answer', engine === 'sqlite' ? 'blob' : 'bytea')
    .execute();
  for (const table of ['request_nonces', 'budget_accounts', 'idempotency_keys']) {
    await schema.createIndex(`${table}_expiry`).on(table).column('expires_at').execute();
  }
}

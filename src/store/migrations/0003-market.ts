import type { ColumnDefinitionBuilder, Kysely } from 'kysely';
import type { EngineName } from '../engine.ts';

const required = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.notNull();
const key = (column: ColumnDefinitionBuilder): ColumnDefinitionBuilder => column.primaryKey();

export async function up({ schema }: Kysely<unknown>, engine: EngineName): Promise<void> {
  await schema
    .createTable('market_packages')
    .addColumn('name', 'text', key)
    .addColumn('owner', 'text', required)
    .execute();
  await schema
    .createTable('market_releases')
    .addColumn('id', 'integer', key)
    .addColumn('name', 'text', required)
    .addColumn('version', 'text', required)
    .addColumn('downloads', 'bigint', required)
    .addColumn('listing', 'text', required)
    .addUniqueConstraint('market_releases_version', ['name', 'version'])
    .execute();
  // Apart from its release, whose row every download rewrites.
  await schema
    .createTable('market_archives')
    .addColumn('id', 'integer', key)
    .addColumn('bytes', engine === 'sqlite' ? 'blob' : 'bytea', required)
    .execute();
  await schema
    .createTable('market_ratings')
    .addColumn('name', 'text', required)
    .addColumn('rater', 'text', required)
    .addColumn('stars', 'integer', required)
    .addPrimaryKeyConstraint('market_ratings_key', ['name', 'rater'])
    .execute();
}

import { PostgresDialect } from 'kysely';
import pg from 'pg';
import type { Logger } from 'pino';
import { ConflictError, type Engine } from './engine.ts';

const CONNECT_TIMEOUT_MS = 3000;
const QUERY_TIMEOUT_MS = 5000;

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

/** A `patient` engine lets queries take as long as they need, as migrations and commands must. */
export function postgresEngine(url: string, log: Logger, patient: boolean): Engine {
  const openPool = (max: number, pipeline: boolean): pg.Pool =>
    new pg.Pool({
      connectionString: url,
      application_name: 'skillgate',
      max,
      pipeline,
      types,
      keepAlive: true,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      query_timeout: patient ? undefined : QUERY_TIMEOUT_MS,
      // Frees the locks of a replica that vanished in mid-transaction.
      idle_in_transaction_session_timeout: 2 * QUERY_TIMEOUT_MS,
    })
      .on('error', ({ message }) => log.warn({ cause: message }, 'lost an idle PostgreSQL connection'))
      // A connection that breaks while in use fails its query. Unheard, the event would also end the process.
      .on('connect', (client) => client.on('error', () => {}));
  const [queries, batches] = [openPool(10, false), openPool(2, true)];

  return {
    name: 'postgres',
    dialect: new PostgresDialect({ pool: queries }),
    async batch(statements) {
      const client = await batches.connect();
      try {
        // All are sent before any is answered, so a batch of any length takes two round trips.
        const [, ...results] = await Promise.all([
          client.query('begin; set local synchronous_commit = on'),
          ...statements.map(({ sql, parameters }) => client.query(sql, [...parameters])),
        ]);
        if (statements.some(({ changes }, place) => changes !== undefined && results[place]?.rowCount !== changes)) {
          throw new ConflictError();
        }
        await client.query('commit');
        client.release();
      } catch (error) {
        // Dropping the connection rolls back without waiting for a server that may hang.
        client.release(true);
        throw error;
      }
    },
    async usage() {
      const { rows } = await queries.query<{ size: number }>('select pg_database_size(current_database()) as size');
      return { storeBytes: rows[0]?.size ?? 0 };
    },
    async close() {
      await Promise.all([queries.end(), batches.end()]);
    },
  };
}

import type { Insertable, Kysely } from 'kysely';
import type { Statement } from './engine.ts';
import type { Tables } from './tables.ts';

const ROWS_IN_A_STATEMENT = 32;

/** Insert statements for `Store.batch`. Building SQL costs more than running it, so each shape is built once. */
export class Inserts {
  readonly #db: Kysely<Tables>;
  readonly #shapes = new Map<string, { readonly sql: string; readonly columns: readonly string[] }>();

  constructor(db: Kysely<Tables>) {
    this.#db = db;
  }

  /** Rows give every column. One whose key exists is skipped, or fails the batch with a `ConflictError`. */
  into<Table extends keyof Tables>(
    table: Table,
    rows: readonly Insertable<Tables[Table]>[],
    existing: 'skip' | 'conflict',
  ): Statement[] {
    const statements: Statement[] = [];
    for (let start = 0; start < rows.length; start += ROWS_IN_A_STATEMENT) {
      const chunk = rows.slice(start, start + ROWS_IN_A_STATEMENT);
      const { sql, columns } = this.#shape(table, chunk);
      const parameters: unknown[] = [];
      for (const row of chunk as Record<string, unknown>[]) for (const column of columns) parameters.push(row[column]);
      statements.push({ sql, parameters, changes: existing === 'conflict' ? chunk.length : undefined });
    }
    return statements;
  }

  #shape<Table extends keyof Tables>(
    table: Table,
    rows: Insertable<Tables[Table]>[],
  ): { readonly sql: string; readonly columns: readonly string[] } {
    const key = table + rows.length;
    let shape = this.#shapes.get(key);
    if (!shape) {
      const insert = this.#db.insertInto(table).values(rows);
      const { sql } = insert.onConflict((conflict) => conflict.doNothing()).compile();
      this.#shapes.set(key, (shape = { sql, columns: Object.keys(rows[0] ?? {}) }));
    }
    return shape;
  }
}

import type { Dialect } from 'kysely';

export type EngineName = 'sqlite' | 'postgres';

export interface Statement {
  readonly sql: string;
  readonly parameters: readonly unknown[];
  /** If set, the whole batch fails with a `ConflictError` unless this statement changes exactly so many rows. */
  readonly changes?: number;
}

/** A batch was rolled back because another writer had been there first. */
export class ConflictError extends Error {
  constructor() {
    super('another writer changed the same rows');
  }
}

export interface Usage {
  readonly storeBytes: number;
  /** Of the volume that holds the store. PostgreSQL does not tell. */
  readonly diskFreeBytes?: number;
  readonly diskTotalBytes?: number;
}

/** All that differs between SQLite and PostgreSQL. */
export interface Engine {
  readonly name: EngineName;
  readonly dialect: Dialect;
  /** For `Store.brief`, if that differs. */
  readonly briefDialect?: Dialect;
  /** Commits all statements or none, and never waits behind a read. After an error it may still have committed. */
  batch(statements: readonly Statement[]): Promise<void>;
  usage(): Promise<Usage>;
  close(): Promise<void>;
}

import { stat, statfs } from 'node:fs/promises';
import {
  type CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  type Driver,
  type QueryResult,
  SelectQueryNode,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from 'kysely';
import type { Engine } from './engine.ts';
import { SqliteThread } from './sqlite-thread.ts';
import type { Request } from './sqlite-worker.ts';

/** A writing thread, which a transaction has to itself, and a reading one, so that no read holds up a commit. */
class Threads {
  readonly writer: SqliteThread;
  readonly reader: SqliteThread;
  #transaction: Promise<void> | undefined;

  constructor(file: string) {
    this.writer = new SqliteThread({ file, readonly: false });
    this.reader = new SqliteThread({ file, readonly: true });
  }

  async write(request: Request): Promise<QueryResult<unknown>> {
    while (this.#transaction) await this.#transaction;
    return this.writer.send(request);
  }

  /** Resolves to the function that gives the writer back. */
  async reserve(): Promise<() => void> {
    while (this.#transaction) await this.#transaction;
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#transaction = promise;
    return () => {
      this.#transaction = undefined;
      resolve();
    };
  }
}

class Connection implements DatabaseConnection {
  readonly #threads: Threads;
  readonly #usesReader: boolean;
  #release: (() => void) | undefined;

  constructor(threads: Threads, usesReader: boolean) {
    this.#threads = threads;
    this.#usesReader = usesReader;
  }

  executeQuery<Row>({ sql, parameters, query }: CompiledQuery): Promise<QueryResult<Row>> {
    const reads = this.#usesReader && (SelectQueryNode.is(query) || sql.startsWith('select '));
    const thread = this.#release ? this.#threads.writer : reads && this.#threads.reader;
    const request = { sql, parameters };
    return (thread ? thread.send(request) : this.#threads.write(request)) as Promise<QueryResult<Row>>;
  }

  streamQuery(): never {
    throw new Error('read in pages instead: an open cursor would keep the write-ahead log from shrinking');
  }

  async begin(): Promise<void> {
    this.#release = await this.#threads.reserve();
    // A deferred transaction that reads first fails, without waiting, if another process writes meanwhile.
    await this.control('begin immediate');
  }

  async control(sql: string): Promise<void> {
    await this.#threads.writer.send({ sql, parameters: [] });
  }

  release(): void {
    this.#release?.();
    this.#release = undefined;
  }
}

class ConcurrentAdapter extends SqliteAdapter {
  override get supportsMultipleConnections(): boolean {
    return true;
  }
}

function dialectOf(threads: Threads, usesReader: boolean): Dialect {
  const driver: Driver = {
    init: async () => {},
    destroy: async () => {},
    acquireConnection: async () => new Connection(threads, usesReader),
    releaseConnection: async (connection: Connection) => connection.release(),
    beginTransaction: (connection: Connection) => connection.begin(),
    commitTransaction: (connection: Connection) => connection.control('commit'),
    rollbackTransaction: (connection: Connection) => connection.control('rollback'),
  };
  return {
    createDriver: () => driver,
    createAdapter: () => new ConcurrentAdapter(),
    createQueryCompiler: () => new SqliteQueryCompiler(),
    createIntrospector: (db) => new SqliteIntrospector(db),
  };
}

export function sqliteEngine(file: string): Engine {
  const threads = new Threads(file);
  return {
    name: 'sqlite',
    dialect: dialectOf(threads, true),
    briefDialect: dialectOf(threads, false),
    async batch(statements) {
      await threads.write(statements);
    },
    async usage() {
      const [{ size }, { bsize, bavail, blocks }] = await Promise.all([stat(file), statfs(file)]);
      return { storeBytes: size, diskFreeBytes: bavail * bsize, diskTotalBytes: blocks * bsize };
    },
    async close() {
      // The last connection to close folds the write-ahead log into the file, which a reader cannot do.
      await threads.reader.close();
      await threads.writer.close();
    },
  };
}

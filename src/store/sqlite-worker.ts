import { parentPort, workerData } from 'node:worker_threads';
import Database from 'better-sqlite3';
import type { QueryResult } from 'kysely';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../api/problem.ts';
import { ConflictError, type Statement } from './engine.ts';

export interface WorkerOptions {
  readonly file: string;
  readonly readonly: boolean;
}

export type Request = Statement | readonly Statement[];
export type Reply = QueryResult<unknown> | { readonly error: string; readonly conflict: boolean };

const BUSY_TIMEOUT_MS = 4000;

const { file, readonly } = workerData as WorkerOptions;
const database = new Database(file, { readonly, timeout: BUSY_TIMEOUT_MS });
database.pragma('case_sensitive_like = on');
database.pragma('cache_size = -4096');
if (!readonly) {
  database.pragma('journal_mode = wal');
  database.pragma('synchronous = full');
  // An insert of many rows would otherwise spill its undo log to a temporary file.
  database.pragma('temp_store = memory');
  // What is pruned must not linger in free pages.
  database.pragma('secure_delete = on');
  database.pragma(`journal_size_limit = ${16 * 2 ** 20}`);
}

const prepared = new LRUCache<string, Database.Statement>({ max: 256, memoMethod: (sql) => database.prepare(sql) });

function execute({ sql, parameters }: Statement): QueryResult<unknown> {
  // SQLite rolls back by itself when the disk is full, and a second rollback would hide that cause.
  if (sql === 'rollback' && !database.inTransaction) return { rows: [] };
  const statement = prepared.memo(sql);
  if (statement.reader) return { rows: statement.all(parameters) };
  return { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) };
}

const batch = database.transaction((statements: readonly Statement[]): QueryResult<unknown> => {
  for (const { sql, parameters, changes } of statements) {
    const result = prepared.memo(sql).run(parameters);
    if (changes !== undefined && result.changes !== changes) throw new ConflictError();
  }
  return { rows: [] };
});

function answer(request: Request): Reply {
  try {
    return 'sql' in request ? execute(request) : batch.immediate(request);
  } catch (error) {
    return { error: messageOf(error), conflict: error instanceof ConflictError };
  }
}

parentPort?.on('message', (request: Request | null) => {
  if (request) return parentPort?.postMessage(answer(request));
  database.close();
  parentPort?.close();
});

import { extname } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { QueryResult } from 'kysely';
import { messageOf } from '../api/problem.ts';
import { ConflictError } from './engine.ts';
import type { Reply, Request, WorkerOptions } from './sqlite-worker.ts';

const WORKER = new URL(`sqlite-worker${extname(import.meta.url)}`, import.meta.url);

/** One SQLite connection in a thread of its own. It starts when first needed, and again if it dies. */
export class SqliteThread {
  readonly #options: WorkerOptions;
  readonly #waiting: PromiseWithResolvers<QueryResult<unknown>>[] = [];
  #worker: Worker | undefined;
  #closed = false;

  constructor(options: WorkerOptions) {
    this.#options = options;
  }

  /** Requests are answered in the order in which they were sent. */
  send(request: Request): Promise<QueryResult<unknown>> {
    if (this.#closed) return Promise.reject(new Error('the store is closed'));
    (this.#worker ??= this.#start()).postMessage(request);
    const reply = Promise.withResolvers<QueryResult<unknown>>();
    this.#waiting.push(reply);
    return reply.promise;
  }

  async close(): Promise<void> {
    this.#closed = true;
    const worker = this.#worker;
    worker?.postMessage(null);
    if (worker) await new Promise((resolve) => worker.once('exit', resolve));
  }

  #start(): Worker {
    let cause = 'its thread ended';
    return new Worker(WORKER, { workerData: this.#options, resourceLimits: { maxYoungGenerationSizeMb: 4 } })
      .on('message', (reply: Reply) => {
        const waiting = this.#waiting.shift();
        if ('rows' in reply) waiting?.resolve(reply);
        else waiting?.reject(reply.conflict ? new ConflictError() : new Error(reply.error));
      })
      .on('error', (error) => (cause = messageOf(error)))
      .on('exit', () => {
        this.#worker = undefined;
        for (const { reject } of this.#waiting.splice(0)) reject(new Error(`${this.#options.file}: ${cause}`));
      });
  }
}

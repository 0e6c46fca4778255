import { once } from 'node:events';
import { extname } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Report, Setup } from './worker.ts';

const ENTRY = new URL(`./worker${extname(import.meta.filename)}`, import.meta.url);
/** How long a cancelled call has to stop by itself. QuickJS does not look for that inside its built-in functions. */
const GRACE_MS = 20;

export type ThreadSetup = Omit<Setup, 'cancelled'>;

/** A worker thread that runs one call at a time, and can be stopped whatever that call is doing. */
export class Thread {
  readonly #cancelled = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  readonly #worker: Worker;
  readonly ready: Promise<unknown>;
  #settle: ((report: Report | Error) => void) | undefined;
  #isAlive = true;

  constructor(setup: ThreadSetup) {
    const workerData: Setup = { ...setup, cancelled: this.#cancelled };
    this.#worker = new Worker(ENTRY, { workerData, env: {}, resourceLimits: { maxYoungGenerationSizeMb: 2 } });
    this.ready = once(this.#worker, 'message');
    this.#worker.on('message', (report: Report) => this.#settle?.(report));
    this.#worker.on('error', (error: Error) => {
      this.#isAlive = false;
      this.#settle?.(error);
    });
  }

  get isAlive(): boolean {
    return this.#isAlive;
  }

  /** Settles only when the thread is free again, or dead. */
  run(input: string, signal: AbortSignal): Promise<Report> {
    return new Promise((resolve, reject) => {
      let grace: NodeJS.Timeout | undefined;
      const cancel = (): void => {
        Atomics.store(this.#cancelled, 0, 1);
        grace = setTimeout(() => void this.stop(), GRACE_MS);
      };
      this.#settle = (report) => {
        this.#settle = undefined;
        clearTimeout(grace);
        signal.removeEventListener('abort', cancel);
        if (report instanceof Error) reject(report);
        else resolve(report);
      };
      signal.addEventListener('abort', cancel);
      Atomics.store(this.#cancelled, 0, 0);
      this.#worker.postMessage(input);
    });
  }

  async stop(): Promise<void> {
    this.#isAlive = false;
    await this.#worker.terminate();
    this.#settle?.(new Error('The sandbox thread was stopped'));
  }
}

import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { Logger } from 'pino';
import { Problem } from '../api/problem.ts';
import type { Call } from './call.ts';
import { CallQueue } from './queue.ts';
import { Thread, type ThreadSetup } from './thread.ts';
import { WebAssembly } from './webassembly.ts';

const WASM_FILE = createRequire(import.meta.url).resolve('@jitl/quickjs-wasmfile-release-sync/wasm');
/** Two, so that one slow call holds up no other. More throughput comes from replicas. */
const CONCURRENCY = 2;
/** Takes over at once from a thread that had to be terminated. */
const SPARE_THREADS = 1;

export interface SandboxOptions {
  /** A JavaScript module, from `toJavaScript`. */
  readonly code: string;
  readonly memoryMb: number;
  readonly log: Logger;
}

/** Runs a module's default export in a fresh QuickJS instance for each call, off the main thread. */
export class Sandbox {
  readonly #setup: ThreadSetup;
  readonly #log: Logger;
  readonly #queue = new CallQueue(CONCURRENCY);
  /** Taken from the end, where the thread that ran last is. Threads that are still starting join at the front. */
  readonly #idle: Thread[];

  private constructor(setup: ThreadSetup, log: Logger) {
    this.#setup = setup;
    this.#log = log;
    this.#idle = Array.from({ length: CONCURRENCY + SPARE_THREADS }, () => new Thread(setup));
  }

  /** Resolves once every thread is warm. The threads last as long as the process. */
  static async start({ code, memoryMb, log }: SandboxOptions): Promise<Sandbox> {
    const compiled = await WebAssembly.compile(await readFile(WASM_FILE));
    const sandbox = new Sandbox({ compiled, code, memoryMb }, log);
    await Promise.all(sandbox.#idle.map((thread) => thread.ready));
    return sandbox;
  }

  run(input: string, call: Call): Promise<string> {
    return this.#queue.run(input, call.signal, async () => {
      const thread = this.#idle.pop() as Thread;
      try {
        return await this.#runOn(thread, input, call);
      } finally {
        if (thread.isAlive) this.#idle.push(thread);
        else this.#idle.unshift(new Thread(this.#setup));
      }
    });
  }

  async #runOn(thread: Thread, input: string, { signal, invocationId }: Call): Promise<string> {
    await thread.ready;
    signal.throwIfAborted();
    const report = await thread.run(input, signal);
    if (report.printed) this.#log.info({ invocationId, console: report.printed.trimEnd() }, 'the skill printed');
    if ('output' in report) return report.output;
    throw report.problem ? new Problem(report.problem, report.message) : new Error(report.message);
  }
}

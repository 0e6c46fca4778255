// The entry point of a sandbox thread. It says once that it is ready, then answers each input with a `Report`.
import { parentPort, workerData, type MessagePort } from 'node:worker_threads';
import { messageOf, Problem, type ProblemCode } from '../api/problem.ts';
import { Engine } from './engine.ts';
import type { Compiled } from './webassembly.ts';

const MAX_PRINTED_LENGTH = 8192;
const WARM_UP_CALLS = 3;
const WARM_UP_CODE = 'export default async ({ list }) => ({ words: list.map((item) => `${item}`.replace(/1/, "a")) })';

export interface Setup {
  readonly compiled: Compiled;
  readonly code: string;
  readonly memoryMb: number;
  /** Shared with the main thread, which sets it to 1 to stop the call in progress. */
  readonly cancelled: Int32Array;
}

export type Outcome = { readonly output: string } | { readonly message: string; readonly problem?: ProblemCode };
export type Report = Outcome & { readonly printed: string };

const { compiled, code, memoryMb, cancelled } = workerData as Setup;
const port = parentPort as MessagePort;
const engine = await Engine.start(compiled, memoryMb);

function run(source: string, input: string): Report {
  let printed = '';
  const print = (line: string): void => {
    if (printed.length < MAX_PRINTED_LENGTH) printed = `${printed}${line}\n`.slice(0, MAX_PRINTED_LENGTH);
  };
  try {
    const output = engine.run(source, input, { print, random: Math.random }, () => Atomics.load(cancelled, 0) === 1);
    return { output, printed };
  } catch (error) {
    return { message: messageOf(error), problem: error instanceof Problem ? error.code : undefined, printed };
  }
}

async function answer(input: string): Promise<void> {
  const report = run(code, input);
  if (engine.isSpent) await engine.reset();
  port.postMessage(report);
}

// The skill's own code is no use for this: it may loop, and no valid input is known.
for (let call = 0; call < WARM_UP_CALLS; call++) run(WARM_UP_CODE, '{"list":[1,2.5,"three"]}');
port.on('message', (input: string) => void answer(input));
port.postMessage('ready');

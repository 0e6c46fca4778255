import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import type { Logger } from 'pino';
import { Problem } from '../api/problem.ts';
import type { Call } from './call.ts';
import { killTree } from './process-tree.ts';
import { CallQueue } from './queue.ts';

const CONCURRENCY = 16;
const MAX_OUTPUT_MIB = 16;
const MAX_STDERR_LENGTH = 16_384;
const MAX_MESSAGE_LENGTH = 2000;
/** EX_DATAERR of sysexits.h. Shells and interpreters use 1 and 2 for their own failures. */
const BAD_INPUT_STATUS = 65;

const utf8 = new TextDecoder('utf-8', { fatal: true });

interface Ending {
  readonly status: number | null;
  readonly killedBy: NodeJS.Signals | null;
  readonly stdout: Buffer;
}

/** Runs a command once for each call, with the input on its stdin and the output on its stdout. */
export class Exec {
  readonly #program: string;
  readonly #args: readonly string[];
  readonly #log: Logger;
  readonly #queue = new CallQueue(CONCURRENCY);

  constructor(program: string, args: readonly string[], log: Logger) {
    this.#program = program;
    this.#args = args;
    this.#log = log;
  }

  run(input: string, call: Call): Promise<string> {
    return this.#queue.run(input, call.signal, async () => {
      const child = spawn(this.#program, this.#args, { detached: true, env: environmentOf(call) });
      await once(child, 'spawn').catch((error: Error) => {
        throw new Error(`The command could not be started: ${error.message}`);
      });
      const ended = supervise(child, call.signal);
      // A command may exit without reading its input. Its status tells whether that was a failure.
      child.stdin.on('error', () => {}).end(input);
      let stderr = '';
      child.stderr
        .setEncoding('utf8')
        .on('data', (text: string) => (stderr = (stderr + text).slice(-MAX_STDERR_LENGTH)));
      try {
        return outputOf(await ended);
      } finally {
        if (stderr) this.#log.info({ invocationId: call.invocationId, stderr: stderr.trimEnd() }, 'the skill printed');
      }
    });
  }
}

function environmentOf(call: Call): NodeJS.ProcessEnv {
  return {
    ...process.env,
    SKILL_AGENT: call.agent,
    SKILL_INVOCATION_ID: call.invocationId,
    SKILL_TIMEOUT_MS: String(call.timeoutMs),
    TRACEPARENT: call.traceparent,
  };
}

/** Settles once the command is reaped and all that it started is killed. */
function supervise(child: ChildProcessWithoutNullStreams, signal: AbortSignal): Promise<Ending> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    let failure: unknown;
    let leader = child.pid;
    const kill = (): void => {
      if (leader !== undefined) killTree(leader);
      leader = undefined;
    };
    const stop = (reason: unknown): void => {
      failure ??= reason;
      kill();
      for (const stream of child.stdio) stream?.destroy();
    };
    const abort = (): void => stop(signal.reason);

    signal.addEventListener('abort', abort);
    // Children that outlive the command would hold its stdout open.
    child.on('exit', kill);
    child.on('close', (status, killedBy) => {
      signal.removeEventListener('abort', abort);
      if (failure) reject(failure);
      else resolve({ status, killedBy, stdout: Buffer.concat(chunks) });
    });
    child.stdout.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_OUTPUT_MIB * 2 ** 20) chunks.push(chunk);
      else stop(new Error(`The command wrote more than ${MAX_OUTPUT_MIB} MiB to stdout`));
    });
  });
}

function outputOf({ status, killedBy, stdout }: Ending): string {
  if (status === BAD_INPUT_STATUS) {
    const message = stdout.toString().trim().slice(0, MAX_MESSAGE_LENGTH);
    throw new Problem('skill_rejected', message || 'The command rejected the input');
  }
  if (killedBy === 'SIGKILL')
    throw new Error('The command was killed by SIGKILL, most likely for running out of memory');
  if (killedBy) throw new Error(`The command was killed by ${killedBy}`);
  if (status !== 0) throw new Error(`The command exited with status ${status}; its stderr is in the skill's log`);
  try {
    const output = utf8.decode(stdout);
    JSON.parse(output);
    return output;
  } catch {
    // The parser's message quotes the output, which has passed no check and must not reach the caller.
    throw new Error("The command's stdout is not one JSON value in UTF-8; print anything else to stderr");
  }
}

import type { IncomingMessage, ServerResponse } from 'node:http';
import { HEADERS } from '../api/names.ts';
import { Problem } from '../api/problem.ts';

/** For callers other than the gateway, which always says how long is left. */
const DEFAULT_TIMEOUT_MS = 10_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const MAX_INPUT_MIB = 64;

/** What a skill is told about a call, beside its input. */
export interface SkillContext {
  /** The caller's identity, as the gateway verified it. */
  readonly agent: string | undefined;
  readonly invocationId: string | undefined;
  readonly traceparent: string | undefined;
  /** The time that was left when the call arrived. */
  readonly timeoutMs: number;
  /** Aborts at the deadline, or when the caller hangs up. */
  readonly signal: AbortSignal;
}

/** JSON text in, JSON text out. A `Problem` chooses the status, and any other error is a 500. */
export type Handler = (input: string, context: SkillContext) => Promise<string>;

/** Runs one call. It settles by the deadline even if the handler ignores its signal. */
export async function invoke(handler: Handler, request: IncomingMessage, response: ServerResponse): Promise<string> {
  const headers = request.headers as Record<string, string | undefined>;
  const timeoutMs = timeoutOf(headers[HEADERS.timeoutMs]);
  const controller = new AbortController();
  const context: SkillContext = {
    agent: headers[HEADERS.agent],
    invocationId: headers[HEADERS.invocationId],
    traceparent: headers.traceparent,
    timeoutMs,
    signal: controller.signal,
  };
  const stopped = Promise.withResolvers<never>();
  const stop = (reason: Problem): void => {
    stopped.reject(reason);
    controller.abort(reason);
  };
  const hangUp = (): void => stop(new Problem('cancelled', 'The caller hung up'));
  const timer = setTimeout(
    () => stop(new Problem('timeout', `The skill did not finish in ${timeoutMs} ms`)),
    timeoutMs,
  );
  response.once('close', hangUp);
  try {
    const input = await Promise.race([readInput(request), stopped.promise]);
    return await Promise.race([handler(input, context), stopped.promise]);
  } finally {
    clearTimeout(timer);
    response.off('close', hangUp);
  }
}

function timeoutOf(header: string | undefined): number {
  if (header === undefined) return DEFAULT_TIMEOUT_MS;
  if (!/^\d+(\.\d+)?$/.test(header))
    throw new Problem('invalid_input', 'Skill-Timeout-Ms must be a number of milliseconds');
  return Math.min(Number(header), LONGEST_TIMER_MS);
}

function readInput(request: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_INPUT_MIB * 2 ** 20) chunks.push(chunk);
      else reject(new Problem('too_large', `The input is larger than ${MAX_INPUT_MIB} MiB`));
    });
    request.on('end', () => resolve(Buffer.concat(chunks.splice(0)).toString()));
  });
}

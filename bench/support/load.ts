import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { request } from 'undici';
import { CORES, usageOf } from './machine.ts';
import type { Run } from './run.ts';

const SCRIPT = join(import.meta.dirname, 'load.lua');
/** Work that a server puts off until after its answer is part of the cost. */
const AFTERMATH_MS = 200;

export interface Call {
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** Without one, the request is a GET. */
  readonly body?: string | Buffer;
  /** Text that a right answer contains. */
  readonly expected?: string;
  /** The statuses of a right answer. Default: 200. */
  readonly statuses?: readonly number[];
}

export interface Load {
  readonly connections: number;
  readonly seconds: number;
}

/** Makes one call and gives its answer. Throws if that is a wrong one. */
export async function send({ url, headers, body, expected = '', statuses = [200] }: Call): Promise<Buffer> {
  const response = await request(url, { method: body === undefined ? 'GET' : 'POST', headers, body });
  const answer = Buffer.from(await response.body.arrayBuffer());
  if (statuses.includes(response.statusCode) && answer.includes(expected)) return answer;
  throw new Error(`${url} answered ${response.statusCode} ${answer.toString('utf8', 0, 500)}`);
}

/** Repeats a POST with wrk, as fast as it is answered. Throws if even one answer is wrong. */
export async function load(run: Run, { url, headers = {}, body = '', expected = '' }: Call, shape: Load) {
  const bodyFile = join(run.folder(), 'body');
  writeFileSync(bodyFile, body);
  const wrk = ['wrk', '-t1', `-c${shape.connections}`, `-d${shape.seconds}s`, '--timeout=30s', `--script=${SCRIPT}`];
  const headerFlags = Object.entries(headers).map(([name, value]) => `--header=${name}: ${value}`);
  const command = ['--cpu-list', String(CORES.load), ...wrk, ...headerFlags, url, '--', bodyFile, expected];
  const { stdout, stderr } = await promisify(execFile)('taskset', command);
  const { calls, failed, micros, p50, p99 } = JSON.parse(stdout.trim().split('\n').at(-1)!) as Record<string, number>;
  if (failed > 0 || calls === 0) throw new Error(`${failed} of ${calls} calls to ${url} failed: ${stderr}`);
  return { calls, perSecond: (calls * 1e6) / micros, p50Ms: p50 / 1000, p99Ms: p99 / 1000 };
}

/** The CPU milliseconds that `server` spends on `job`. */
export async function cpuMsFor(server: { pid?: number }, job: () => Promise<unknown>): Promise<number> {
  const before = usageOf(server).cpuMs;
  await job();
  await sleep(AFTERMATH_MS);
  return usageOf(server).cpuMs - before;
}

/** As `load`, with the CPU microseconds that `server` spends on each call. */
export async function cost(run: Run, server: { pid?: number }, call: Call, shape: Load) {
  let result!: Awaited<ReturnType<typeof load>>;
  const cpuMs = await cpuMsFor(server, async () => (result = await load(run, call, shape)));
  return { ...result, cpuUs: (cpuMs * 1000) / result.calls };
}

/** How long `job` takes, and the longest wait of a caller who repeats `call` meanwhile. */
export async function stallDuring(call: Call, job: () => Promise<unknown>): Promise<{ ms: number; stallMs: number }> {
  const began = performance.now();
  let ms: number | undefined;
  let stallMs = 0;
  async function keepCalling(): Promise<void> {
    while (ms === undefined) {
      const sent = performance.now();
      await send(call);
      stallMs = Math.max(stallMs, performance.now() - sent);
    }
  }
  await Promise.all([keepCalling(), job().finally(() => (ms = performance.now() - began))]);
  return { ms: ms!, stallMs };
}

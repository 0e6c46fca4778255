import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

export const RUN = [process.execPath, join(import.meta.dirname, '../../src/cli/main.ts'), 'run'];

export type Running = Awaited<ReturnType<typeof start>>;

/** Starts a skill server on a free loopback port. It rejects with the stderr of one that exits instead. */
export async function start([program, ...args]: string[], env: Record<string, string> = {}) {
  const child = spawn(program, args, { env: { ...process.env, PORT: '0', HOST: '127.0.0.1', ...env } });
  const exited = once(child, 'close').then(([status]) => status);
  const log: Record<string, unknown>[] = [];
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  const lines = createInterface(child.stdout).on('line', (line) => log.push(JSON.parse(line)));
  await Promise.race([once(lines, 'line'), exited]);
  if (log.length === 0) throw new Error(`exit ${await exited}: ${stderr}`);
  const url = String(log[0].url);
  return {
    url,
    log,
    exited,
    pid: child.pid!,
    stderr: () => stderr,
    call: (input: unknown, options?: CallOptions) => call(url, input, options),
    residentMb: () => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))![1]) / 1024,
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return exited;
    },
  };
}

export async function startSource(source: string, flags: string[] = [], env?: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), 'skillgate-source-'));
  writeFileSync(join(folder, 'skill'), source);
  try {
    return await start([...RUN, '--source', join(folder, 'skill'), ...flags], env);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

interface CallOptions {
  timeoutMs?: number;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** A string is sent as it is, so that a test can spell out numbers. */
export async function call(url: string, input: unknown, { timeoutMs = 20_000, headers, signal }: CallOptions = {}) {
  const response = await fetch(`${url}/invoke`, {
    method: 'POST',
    body: typeof input === 'string' ? input : JSON.stringify(input),
    headers: { 'skill-timeout-ms': String(timeoutMs), ...headers },
    signal,
  });
  const text = await response.text();
  return { status: response.status, text, body: JSON.parse(text) };
}

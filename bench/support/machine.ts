import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, release, totalmem } from 'node:os';
import manifest from '../../package.json' with { type: 'json' };
import { printTable } from './table.ts';

const TICK_MS = 10;

const proc = (path: string): string => readFileSync(`/proc/${path}`, 'utf8');

function allowedCores(): number[] {
  const ranges = /Cpus_allowed_list:\s*(\S+)/.exec(proc('self/status'))![1].split(',');
  return ranges.flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, step) => first + step);
  });
}

/** What is measured has one core to itself. The load and the skill share another. */
export const CORES = { measured: allowedCores()[0], load: allowedCores().at(-1)! };

export interface Usage {
  /** In the program and in the kernel, since it started. */
  readonly cpuMs: number;
  readonly residentMb: number;
  readonly peakMb: number;
}

/** What a process uses, with all its threads and descendants. */
export function usageOf({ pid }: { pid?: number }): Usage {
  const stat = proc(`${pid}/stat`);
  // After the name: the process's own user and system time, then those of its children that have ended.
  const ticks = stat.slice(stat.lastIndexOf(')')).split(' ').slice(12, 16);
  const status = proc(`${pid}/status`);
  const megabytes = (field: string): number => Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1] ?? 0) / 1024;
  const children = readdirSync(`/proc/${pid}/task`)
    .flatMap((thread) => proc(`${pid}/task/${thread}/children`).match(/\d+/g) ?? [])
    .map((child) => usageOf({ pid: Number(child) }));
  const total = (own: number, key: keyof Usage): number => children.reduce((sum, child) => sum + child[key], own);
  return {
    cpuMs: total(ticks.reduce((sum, each) => sum + Number(each), 0) * TICK_MS, 'cpuMs'),
    residentMb: total(megabytes('VmRSS'), 'residentMb'),
    peakMb: total(megabytes('VmHWM'), 'peakMb'),
  };
}

/** The CPU milliseconds that this process spends on `job`. */
export async function ownCpuMsFor(job: () => unknown): Promise<number> {
  const before = process.cpuUsage();
  await job();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

function versionOf(program: string, flag: string): string {
  const { error, stdout, stderr } = spawnSync(program, [flag], { encoding: 'utf8' });
  return error ? 'not on PATH' : (/\d+(\.\d+)+/.exec(stdout + stderr)?.[0] ?? 'unknown');
}

export function printMachine(): void {
  const facts = {
    Processor: `${cpus()[0].model}, ${availableParallelism()} cores`,
    Memory: `${Math.round(totalmem() / 2 ** 30)} GB`,
    'Load average at the start': loadavg()[0].toFixed(2),
    Linux: release(),
    Skillgate: manifest.version,
    'Node.js': process.versions.node,
    nginx: versionOf('nginx', '-v'),
    wrk: versionOf('wrk', '-v'),
    PostgreSQL: versionOf('postgres', '--version'),
    Kubernetes: versionOf('kube-apiserver', '--version'),
  };
  const today = new Date().toISOString().slice(0, 10);
  printTable('Machine', Object.fromEntries(Object.entries(facts).map(([name, fact]) => [name, { [today]: fact }])));
}

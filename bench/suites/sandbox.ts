// What a fresh sandbox instance costs, beside no isolation and beside a fresh Python process.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { send } from '../support/load.ts';
import { usageOf } from '../support/machine.ts';
import { CLI, type Run } from '../support/run.ts';
import { elapsedMs, median, repeat, timesMs } from '../support/samples.ts';
import { printTable, type Row } from '../support/table.ts';

const QUOTE = '({ grams }) => ({ cents: 95 + Math.ceil(grams / 10) })';
const PYTHON_QUOTE =
  'import json, math, sys; print(json.dumps({"cents": 95 + math.ceil(json.load(sys.stdin)["grams"] / 10)}))';
const PYTHON_SPAWN = `
import multiprocessing, statistics, time
def once():
    began = time.perf_counter()
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(abs, (-95,))
    return (time.perf_counter() - began) * 1000
print(statistics.median(once() for _ in range(30)))`;
const SDK = new URL('../../dist/sdk/index.js', import.meta.url);
const DEADLINE_MS = 200;
const RUNAWAYS = {
  'an endless loop': 'for (;;);',
  'a catastrophic regex': '/^(a+)+$/.test("a".repeat(60) + "!")',
  'a loop inside a built-in': 'Array.prototype.indexOf.call({ length: 2 ** 53 - 1 }, 1)',
};
const ALLOCATOR = 'const all = []; for (;;) all.push(new Uint8Array(1e5).fill(1))';

type Served = Awaited<ReturnType<typeof serve>>;

async function serve(run: Run, ...args: string[]) {
  const server = run.start([process.execPath, ...args], { env: { PORT: '0', HOST: '127.0.0.1' } });
  const [, url] = await server.logs(/"url":"([^"]+)"/);
  function call(input: object, status = 200, expected = ''): Promise<Buffer> {
    const headers = { 'skill-timeout-ms': String(status === 504 ? DEADLINE_MS : 10_000) };
    return send({ url: `${url}/invoke`, headers, body: JSON.stringify(input), statuses: [status], expected });
  }
  return { server, call };
}

function serveSource(run: Run, source: string): Promise<Served> {
  const file = join(run.folder(), 'skill.js');
  writeFileSync(file, `export default ${source}`);
  return serve(run, CLI, 'run', '--source', file);
}

async function quotes({ server, call }: Served, count: number) {
  const times = await timesMs(count, () => call({ grams: 20 }, 200, '97'));
  return { 'median ms': median(times), 'first ms': times[0], 'peak MB': usageOf(server).peakMb };
}

/** Two calls take both places, so the third is answered only once one of them has really stopped. */
async function overrunMs({ call }: Served, code: string): Promise<number> {
  await sleep(500);
  const third = (): Promise<Buffer> => sleep(DEADLINE_MS / 2).then(() => call({ code: '1' }));
  return (await elapsedMs(() => Promise.all([call({ code }, 504), call({ code }, 504), third()]))) - DEADLINE_MS;
}

export default async function sandbox(run: Run): Promise<void> {
  const share = run.quick ? 0.2 : 1;
  // The interpreter itself, since a version manager's wrapper script would add its own time.
  const python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim();
  const plainSource = `import { defineSkill } from '${SDK}'; await defineSkill(${QUOTE}).listen();`;
  const plain = await quotes(await serve(run, '--input-type=module', '--eval', plainSource), 5000 * share);
  const boxed = await quotes(await serveSource(run, QUOTE), 5000 * share);
  const exec = await quotes(await serve(run, CLI, 'run', '--exec', '--', python, '-c', PYTHON_QUOTE), 100 * share);
  const spawnMs = Number(execFileSync(python, ['-c', PYTHON_SPAWN], { encoding: 'utf8' }));

  const sandboxMs = boxed['median ms'] - plain['median ms'];
  const added = (ms: number): Row => ({ 'ms added': ms, "/ the sandbox's": ms / sandboxMs });
  printTable('One caller', {
    'no isolation (defineSkill)': plain,
    'a fresh sandbox instance': { ...boxed, ...added(sandboxMs) },
    'a fresh Python process (--exec)': { ...exec, ...added(exec['median ms'] - plain['median ms']) },
    "Python's multiprocessing, spawn alone": added(spawnMs),
  });

  const runaway = await serveSource(run, '({ code }) => eval(code)');
  const rows: Record<string, Row> = {};
  for (const [name, code] of Object.entries(RUNAWAYS)) {
    const overruns = await repeat(5 * share, () => overrunMs(runaway, code));
    rows[name] = { 'deadline to next answer, worst ms': Math.max(...overruns) };
  }
  await Promise.all([1, 2].map(() => repeat(100 * share, () => runaway.call({ code: ALLOCATOR }, 500))));
  rows['endless allocators, two at a time'] = { 'peak MB': usageOf(runaway.server).peakMb };
  printTable('Runaway code', rows);
}

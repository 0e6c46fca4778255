// What a fresh sandbox instance costs, beside no isolation and beside a fresh Python process. Linux only.
import { execFileSync } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';
import { request } from 'undici';
import { RUN, start, startSource, type Running } from '../test/sandbox/running.ts';

const QUOTE = '({ grams }) => ({ cents: 95 + Math.ceil(grams / 10) })';
const PYTHON_QUOTE =
  'import json, math, sys; print(json.dumps({"cents": 95 + math.ceil(json.load(sys.stdin)["grams"] / 10)}))';
const PYTHON_SPAWN = `
import json, multiprocessing, statistics, time
def once():
    began = time.perf_counter()
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(abs, (-95,))
    return (time.perf_counter() - began) * 1000
print(statistics.median(once() for _ in range(30)))`;
const SDK = new URL('../src/sdk/index.ts', import.meta.url);
const DEADLINE_MS = 200;

async function timeCall({ url }: Running, input: object, expected = 200): Promise<number> {
  const began = performance.now();
  const headers = { 'skill-timeout-ms': String(expected === 504 ? DEADLINE_MS : 10_000) };
  const { statusCode, body } = await request(`${url}/invoke`, { method: 'POST', body: JSON.stringify(input), headers });
  const text = await body.text();
  if (statusCode !== expected) throw new Error(`expected ${expected}, got ${statusCode} ${text}`);
  return performance.now() - began;
}

async function sample(count: number, measure: () => Promise<number>): Promise<{ median: number; worst: number }> {
  const times: number[] = [];
  while (times.length < count) times.push(await measure());
  times.sort((a, b) => a - b);
  return { median: times[count >> 1], worst: times[count - 1] };
}

async function medianCall(skill: Running, count: number): Promise<number> {
  return (await sample(count, () => timeCall(skill, { grams: 20 }))).median;
}

function report(name: string, value: number, unit: string): void {
  console.log(`${name.padEnd(58)}${value.toFixed(2).padStart(8)} ${unit}`);
}

// The interpreter itself, since a version manager's wrapper script would add its own time.
const python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], { encoding: 'utf8' }).trim();
const plainSource = `import { defineSkill } from '${SDK}'; await defineSkill(${QUOTE}).listen();`;
const plain = await start([process.execPath, '--input-type=module', '--eval', plainSource]);
const exec = await start([...RUN, '--exec', '--', python, '-c', PYTHON_QUOTE]);
const plainMs = await medianCall(plain, 5000);
const execMs = await medianCall(exec, 100);
report('call with no isolation (defineSkill), median', plainMs, 'ms');
report('call in a fresh Python process (--exec), median', execMs, 'ms');
report('peak resident memory of the --exec server', exec.residentMb(), 'MB');
await Promise.all([plain.stop(), exec.stop()]);
const spawnMs = Number(execFileSync(python, ['-c', PYTHON_SPAWN], { encoding: 'utf8' }));
report("fresh Python process by multiprocessing's spawn, median", spawnMs, 'ms');

const began = performance.now();
const sandbox = await startSource(`export default ${QUOTE}`);
report('sandbox start to ready', performance.now() - began, 'ms');
report('first sandbox call', await timeCall(sandbox, { grams: 20 }), 'ms');
const sandboxMs = await medianCall(sandbox, 5000);
const addedMs = sandboxMs - plainMs;
report('call in a fresh sandbox instance, median', sandboxMs, 'ms');
report('added by the sandbox', addedMs, 'ms');
report('added by Python under --exec / added by the sandbox', (execMs - plainMs) / addedMs, 'x');
report('multiprocessing / added by the sandbox', spawnMs / addedMs, 'x');
report('peak resident memory of the sandbox server', sandbox.residentMb(), 'MB');
await sandbox.stop();

const runaway = await startSource('export default ({ code }) => eval(code)');
for (const [name, code] of [
  ['an endless loop', 'for (;;);'],
  ['a catastrophic regex', '/^(a+)+$/.test("a".repeat(60) + "!")'],
  ['a loop inside a built-in', 'Array.prototype.indexOf.call({ length: 2 ** 53 - 1 }, 1)'],
]) {
  // Two calls take both places, so the third is answered only once one of them has really stopped.
  const { worst } = await sample(10, async () => {
    await setTimeout(500);
    const stuck = [timeCall(runaway, { code }, 504), timeCall(runaway, { code }, 504)];
    const sent = performance.now();
    await setTimeout(DEADLINE_MS / 2);
    await Promise.all([...stuck, timeCall(runaway, { code: '1' })]);
    return performance.now() - sent - DEADLINE_MS;
  });
  report(`deadline to next answer, ${name}, worst`, worst, 'ms');
}
const code = 'const all = []; for (;;) all.push(new Uint8Array(1e5).fill(1))';
await Promise.all([1, 2].map(() => sample(100, () => timeCall(runaway, { code }, 500))));
report('peak resident memory after 200 endless allocators', runaway.residentMb(), 'MB');
await runaway.stop();

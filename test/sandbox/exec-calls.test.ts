import { execFileSync, spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { connect } from 'node:net';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { RUN, start, type Running } from './running.ts';

/** The first line of each input is the script to run, and the rest is that script's stdin. */
const SCRIPTED = [...RUN, '--exec', '--', 'sh', '-c', 'read -r script; eval "$script"'];
/** A length of time that tells this file's processes from any others. */
const NAP = `sleep 99.${Number.parseInt(randomUUID().slice(0, 8), 16)}`;
const FORKING = `${NAP} & (${NAP} &); timeout 99 ${NAP} & setsid ${NAP} & wait`;

function processes() {
  const table = execFileSync('ps', ['-eo', 'pid=,ppid=,args='], { encoding: 'utf8' }).trim().split('\n');
  return table.map((row) => ({ pid: Number.parseInt(row), parent: Number(row.trim().split(/\s+/)[1]), row }));
}
const naps = () => processes().filter(({ row }) => row.includes(NAP));
const childrenOf = (pid: number) => processes().filter(({ parent }) => parent === pid);
const PATIENTLY = { timeout: 10_000 };

let skill: Running;
beforeAll(async () => {
  skill = await start(SCRIPTED);
});
afterAll(() => skill.stop());

test('input and output pass byte for byte', async () => {
  const json = `{"id":9007199254740993,"text":"$(id) ${'运'.repeat(200_000)}"}`;
  expect(await skill.call(`cat\n${json}`)).toMatchObject({ status: 200, text: json });
});

test('the command is told about the call, and need not read its input', async () => {
  const script = `echo "\\"$SKILL_AGENT $SKILL_INVOCATION_ID $SKILL_TIMEOUT_MS $TRACEPARENT\\""\n${'x'.repeat(1e6)}`;
  const headers = { 'skill-agent': 'planner', 'skill-invocation-id': 'call-1', traceparent: 'trace' };
  expect((await skill.call(script, { headers })).body).toBe('planner call-1 20000 trace');
});

test.each([
  ['echo no such city; exit 65', 422, 'no such city'],
  ['echo {}; exit 3', 500, 'status 3'],
  ['echo working; echo {}', 500, 'not one JSON value'],
  [String.raw`printf '"\377"'`, 500, 'UTF-8'],
  ['kill -KILL $$', 500, 'out of memory'],
  ['yes', 500, 'more than 16 MiB'],
])('`%s` is a %i', async (script, status, cause) => {
  expect(await skill.call(script)).toMatchObject({ status, body: { message: expect.stringContaining(cause) } });
});

test('stderr goes to the log, and not to the caller', async () => {
  expect((await skill.call('echo traceback >&2; exit 1')).text).not.toContain('traceback');
  await expect.poll(() => skill.log.map(({ stderr }) => stderr)).toContain('traceback');
});

test('a missing program is named', async () => {
  const missing = await start([...RUN, '--exec', '--', 'no-such-program']);
  onTestFinished(() => missing.stop());
  expect((await missing.call({})).body.message).toMatch(/could not be started.*no-such-program/);
});

test('children that outlive the command are killed, and do not hold up its answer', async () => {
  expect((await skill.call(`${NAP} & timeout 99 ${NAP} & echo 1`)).body).toBe(1);
  await expect.poll(naps, PATIENTLY).toEqual([]);
});

test('hanging up kills the command and children in other groups and sessions', async () => {
  const caller = new AbortController();
  const answer = skill.call(FORKING, { signal: caller.signal });
  await expect.poll(naps, PATIENTLY).toHaveLength(5);
  caller.abort();
  await expect(answer).rejects.toThrow('aborted');
  await expect.poll(naps, PATIENTLY).toEqual([]);
});

test('SIGTERM lets the call in progress finish, and waits for no unused connection', async () => {
  const draining = await start(SCRIPTED);
  connect(Number(new URL(draining.url).port), '127.0.0.1').resume();
  const answer = draining.call('sleep 1; echo 1');
  await expect.poll(() => childrenOf(draining.pid), PATIENTLY).toHaveLength(1);
  expect(await draining.stop()).toBe(0);
  expect((await answer).body).toBe(1);
});

test('as PID 1, 1,000 timed-out calls that fork leave no child or zombie', { timeout: 120_000 }, async ({ skip }) => {
  const namespace = ['--user', '--map-root-user', '--pid', '--fork', '--mount-proc', '--kill-child'];
  skip(spawnSync('unshare', [...namespace, 'true']).status !== 0, 'this system allows no PID namespace');
  const contained = await start(['unshare', ...namespace, ...SCRIPTED]);
  onTestFinished(() => contained.stop('SIGKILL'));
  const caller = async () => {
    for (let call = 0; call < 125; call++) {
      const script = `${NAP} & (${NAP} &); echo forked >&2; wait`;
      expect((await contained.call(script, { timeoutMs: 40 })).status).toBe(504);
    }
  };
  await Promise.all(Array.from({ length: 8 }, caller));
  expect(contained.log.filter(({ stderr }) => stderr === 'forked').length).toBeGreaterThan(100);

  const [init] = childrenOf(contained.pid);
  await expect.poll(() => childrenOf(init.pid), PATIENTLY).toHaveLength(1);
  await expect.poll(() => childrenOf(childrenOf(init.pid)[0].pid), PATIENTLY).toEqual([]);
  process.kill(init.pid, 'SIGTERM');
  expect(await contained.exited).toBe(0);
});

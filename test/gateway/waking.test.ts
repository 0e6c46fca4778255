import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { grant, skill } from '../support/dev.ts';
import { entryFor, revisionFor, startReplica } from '../support/replica.ts';
import { startSkills } from '../support/skill-server.ts';

const pod = await startSkills({ invoke: (input) => (input.hold ? undefined : input) });
afterAll(() => pod.close());

async function start(spec) {
  const entry = entryFor(skill('sleeper', { container: { image: 'sleeper:1' }, scaleToZero: {}, ...spec }));
  const gateway = await startReplica([
    entry,
    entryFor(grant('all', { subjects: [{ agent: 'tester' }], skills: ['*'] })),
  ]);
  onTestFinished(() => gateway.stop());
  const signals = async () => (await gateway.control.signals({ waitMs: 0 })).revisions[0];
  return { gateway, entry, signals, wake: () => gateway.setPods(entry.serving, [pod.origin]) };
}

test('200 calls wait for a sleeping skill beyond its own timeout, and all succeed', async () => {
  const { gateway, signals, wake } = await start({ timeoutMs: 3000 });
  const calls = Array.from({ length: 200 }, (_, n) => gateway.call('sleeper', { n }));
  await expect.poll(signals, { timeout: 20_000 }).toMatchObject({ waiting: 200, idleMs: 0 });
  await sleep(3100);
  wake();
  expect((await Promise.all(calls)).map(({ body }) => body.n)).toEqual([...calls.keys()]);
  await expect.poll(async () => (await signals()).idleMs).toBeGreaterThan(0);
});

test("a skill that does not wake is unavailable and has not run; the caller's own deadline still holds", async () => {
  const { gateway, signals } = await start({ effects: 'write', scaleToZero: { wakeSeconds: 1 } });
  const [patient, hurried] = await Promise.all([
    gateway.call('sleeper'),
    gateway.call('sleeper', {}, { headers: { 'skill-timeout-ms': '50' } }),
  ]);
  expect(patient.body).toMatchObject({
    code: 'skill_unavailable',
    executed: 'no',
    detail: expect.stringContaining('wake'),
  });
  expect(hurried.body).toMatchObject({ code: 'timeout', executed: 'no' });
  expect(await signals()).toMatchObject({ waiting: 0, failures: 1 });
});

test('no more calls wait than the skill could then take', async () => {
  const { gateway, signals, wake } = await start({ maxConcurrency: 1 });
  const calls = Array.from({ length: 33 }, () => gateway.call('sleeper'));
  await expect.poll(signals, { timeout: 20_000 }).toMatchObject({ waiting: 33 });
  expect((await gateway.call('sleeper')).body.code).toBe('overloaded');
  wake();
  expect(new Set((await Promise.all(calls)).map(({ status }) => status))).toEqual(new Set([200]));
});

test('a queued call whose last pod has left meanwhile wakes the skill again', async () => {
  const { gateway, entry, signals, wake } = await start({ maxConcurrency: 1, timeoutMs: 60_000 });
  wake();
  const held = gateway.call('sleeper', { hold: true });
  await expect.poll(() => pod.calls.invoke.at(-1)?.input, { timeout: 20_000 }).toEqual({ hold: true });
  // One more than the queue holds, so a refusal shows that the rest are in it.
  const queued = Array.from({ length: 33 }, () => gateway.call('sleeper'));
  expect((await Promise.race(queued)).body.code).toBe('overloaded');
  gateway.setPods(entry.serving, []);
  pod.calls.invoke.at(-1).response.end('{}');
  await expect.poll(signals, { timeout: 20_000 }).toMatchObject({ waiting: 1 });
  wake();
  expect((await Promise.all([held, ...queued])).filter(({ status }) => status === 200)).toHaveLength(33);
});

test('a revision that is replaced is reported for as long as a call waits for it', async () => {
  const { gateway, entry, signals, wake } = await start({});
  const waiting = gateway.call('sleeper');
  await expect.poll(signals, { timeout: 20_000 }).toMatchObject({ waiting: 1 });
  const serving = revisionFor(skill('sleeper', { container: { image: 'sleeper:2' } }));
  gateway.registry.put({ ...entry, serving });
  expect(await signals()).toMatchObject({ revision: entry.serving.name, waiting: 1 });
  wake();
  expect((await waiting).status).toBe(200);
  expect(await signals()).toMatchObject({ revision: serving.name });
});

import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { idOf, skill, startDev } from '../support/dev.ts';
import { deadEndpoint, startSkills } from '../support/skill-server.ts';

const skills = await startSkills({ echo: (input) => input, slow: () => sleep(2000, {}), hang: () => {} });
afterAll(() => skills.close());

async function start(args = []) {
  const resources = ['echo', 'slow', 'hang'].map((name) =>
    skill(name, { timeoutMs: 25_000, ...skills.endpoint(name) }),
  );
  const dev = await startDev({ resources, args });
  onTestFinished(() => dev.stop());
  return dev;
}

test('on SIGTERM the calls in flight are answered and recorded, and then the process ends', async () => {
  const dev = await start();
  const calls = Array.from({ length: 10 }, () => dev.call('slow'));
  await expect.poll(() => skills.calls.slow.length, { timeout: 10_000 }).toBe(10);
  expect(await dev.kill('SIGTERM')).toBe(0);
  expect((await Promise.all(calls)).map(({ status, receipt }) => [status, typeof receipt])).toEqual(
    Array(10).fill([200, 'string']),
  );
});

test('while one skill hangs under 500 calls, the others are answered', async () => {
  const dev = await start();
  const hangUp = new AbortController();
  let settled = 0;
  const hanging = Array.from({ length: 500 }, () =>
    dev
      .call('hang', {}, { signal: hangUp.signal })
      .catch(() => {})
      .finally(() => settled++),
  );
  await expect.poll(() => skills.calls.hang.length, { timeout: 20_000 }).toBe(100);
  for (let n = 0; n < 50; n++) expect((await dev.call('echo', { n })).body).toEqual({ n });
  expect([settled, skills.calls.hang.length]).toEqual([0, 100]);
  hangUp.abort();
  await Promise.all(hanging);
});

test('metrics count each outcome, and a name that a caller made up is no label', async () => {
  const { port } = new URL((await deadEndpoint()).endpoint.url);
  const dev = await start(['--metrics-port', port]);
  await Promise.all([dev.call('echo'), dev.call('echo'), dev.call('echo', '{'), dev.call('made-up')]);
  const scrape = async () => (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  await scrape();
  const text = await scrape();
  expect(text).toContain(`skill_invoke_total{skill="${idOf('echo')}",outcome="ok"} 2\n`);
  expect(text).toContain(`skill_invoke_total{skill="${idOf('echo')}",outcome="invalid_json"} 1\n`);
  expect(text).toContain(`skill_invoke_duration_seconds_count{skill="${idOf('echo')}"} 3\n`);
  expect(text).not.toContain('made-up');
  expect((await dev.send('/metrics')).status).toBe(404);
});

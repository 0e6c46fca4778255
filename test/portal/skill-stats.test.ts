import { afterAll, beforeAll, expect, test } from 'vitest';
import { chain, idOf, skill, startDev } from '../support/dev.ts';
import { deadEndpoint, startSkills } from '../support/skill-server.ts';

let dev, skills;
const statsOf = async (name, options) => (await dev.send(`/skills/${idOf(name)}/stats`, options)).body;

beforeAll(async () => {
  skills = await startSkills({ echo: (_input, { body }) => body });
  const echo = skills.endpoint('echo');
  dev = await startDev({
    resources: [
      skill('checked', {
        inputSchema: { type: 'object', required: ['n'] },
        verificationHooks: [{ name: 'small', expression: '$.n < 10' }],
        ...echo,
      }),
      skill('idle', { examples: [{ name: 'any', input: {} }], ...echo }),
      chain('relay', { steps: [{ skill: 'idle' }], examples: [{ name: 'any', input: {} }] }),
      skill('busy', echo),
      skill('busy-next', { id: `${idOf('busy')}.1`, ...echo }),
      skill('spare', echo),
      skill('down', { fallback: { skill: 'spare' }, ...(await deadEndpoint()) }),
      skill('admin', { requiredPermissions: ['admin'], ...echo }),
    ],
  });
});
afterAll(() => Promise.all([dev.stop(), skills.close()]));

test("counts everyone's calls, names the failed hook, and times only the calls that ran", async () => {
  for (const input of [{ n: 1 }, { n: 2 }, { n: 3 }, { n: 11 }, { n: 12 }, {}]) await dev.call('checked', input);
  const records = await dev.records(`skill=${idOf('checked')}`);
  const durations = records.flatMap((call) => (call.outcome === 'invalid_input' ? [] : call.durationMs));
  durations.sort((a, b) => a - b);

  const { buckets, ...stats } = await statsOf('checked', { token: await dev.token('another') });
  expect(stats).toEqual({
    id: idOf('checked'),
    since: records.at(-1).startedAt,
    calls: 6,
    outcomes: { ok: 3, verification_failed: 2, invalid_input: 1 },
    fallbacks: 0,
    latencyMs: { p50: durations[2], p95: durations[4], p99: durations[4] },
    failures: [
      { code: 'verification_failed', hook: 'small', count: 2 },
      { code: 'invalid_input', count: 1 },
    ],
  });
  const total = (key) => buckets.reduce((sum, bucket) => sum + bucket[key], 0);
  expect([total('calls'), total('failed')]).toEqual([6, 3]);
});

test("a skill that has only run examples, its own and a chain's, has no figures", async () => {
  expect(await dev.records(`skill=${idOf('idle')}`)).toContainEqual(expect.objectContaining({ via: 'step' }));
  const none = { calls: 0, outcomes: {}, fallbacks: 0, failures: [], buckets: [] };
  expect(await statsOf('idle')).toEqual({ id: idOf('idle'), ...none });
});

test('counts calls that fell back', async () => {
  await dev.call('down');
  expect(await statsOf('down')).toMatchObject({ calls: 1, outcomes: { ok: 1 }, fallbacks: 1 });
});

test('reads no more than the newest 1,000 calls, of that exact version', async () => {
  await dev.call('busy', '{');
  for (let round = 0; round < 20; round++) await Promise.all(Array.from({ length: 50 }, () => dev.call('busy')));
  await dev.call(`${idOf('busy')}.1`, '{');
  expect((await statsOf('busy')).outcomes).toEqual({ ok: 1000 });
});

test('only a caller who may call or audit the skill sees its figures', async () => {
  expect(await statsOf('admin', { token: null })).toMatchObject({ code: 'unauthenticated' });
  expect(await statsOf('admin')).toMatchObject({ code: 'forbidden' });
  expect(await statsOf('admin', { token: dev.auditor })).toMatchObject({ calls: 0 });
  expect(await statsOf('admin', { token: await dev.token('root', ['admin']) })).toMatchObject({ calls: 0 });
});

import { afterAll, expect, onTestFinished, test } from 'vitest';
import { keyOf } from '../../src/registry/entry.ts';
import { grant, skill } from '../support/dev.ts';
import { entryFor, startReplica } from '../support/replica.ts';
import { deadEndpoint, startSkills } from '../support/skill-server.ts';

const skills = await startSkills({ picky: ({ hang }) => (hang ? undefined : {}) });
afterAll(() => skills.close());

async function start(spec, more = {}) {
  const entry = entryFor(skill('quote', spec), more);
  const gateway = await startReplica([
    entry,
    entryFor(grant('all', { subjects: [{ agent: 'tester' }], skills: ['*'] })),
  ]);
  onTestFinished(() => gateway.stop());
  return {
    async call(count, input = {}) {
      for (let sent = 0; sent < count; sent++) await gateway.call('quote', input);
    },
    signals: async () => (await gateway.control.signals({ waitMs: 0 })).revisions[0],
    measure: (timeoutMs) => gateway.control.measure({ key: keyOf(entry), revision: entry.serving.name, timeoutMs }),
  };
}

test('calls that the breaker holds back do not crowd out their cause', async () => {
  const gateway = await start(await deadEndpoint());
  await gateway.call(25);
  const { streak, recentFailures } = await gateway.signals();
  expect(streak).toBe(25);
  expect(recentFailures.map(({ symptom }) => symptom)).toEqual(Array(10).fill('unreachable'));
});

test('a new replica reports the passes of a revision that awaits repair', async () => {
  const gateway = await start(skills.endpoint('picky'), { repairs: [{ state: 'open' }] });
  await gateway.call(12);
  expect((await gateway.signals()).recentPasses).toHaveLength(10);
});

test.each([
  ['none', 'silent'],
  ['idempotent', 'answered'],
  ['write', 'answered'],
])('with effects: %s, only a pure call is repeated, and otherwise the example runs', async (effects, outcome) => {
  const examples = [{ name: 'easy', input: {}, safe: true }];
  const gateway = await start({ ...skills.endpoint('picky'), effects, examples, timeoutMs: 20 });
  await gateway.call(3, { hang: true });
  expect(await gateway.measure(outcome === 'silent' ? 50 : 30_000)).toMatchObject({ outcome });
});

import { afterAll, expect, onTestFinished, test } from 'vitest';
import { grant, skill } from '../support/dev.ts';
import { entryFor, revisionFor, startReplica } from '../support/replica.ts';
import { startSkills } from '../support/skill-server.ts';

const [older, newer] = await Promise.all([
  startSkills({ invoke: () => ({ cents: 1 }) }),
  startSkills({ invoke: ({ heavy }) => ({ cents: heavy ? -1 : 2 }) }),
]);
afterAll(() => Promise.all([older.close(), newer.close()]));

const quote = (version) =>
  skill('quote', {
    id: `test:run:quote:${version}`,
    requiredPermissions: ['quote'],
    container: { image: `quote:${version}` },
    inputSchema: { type: 'object', properties: { heavy: { type: 'boolean' } } },
    verificationHooks: [{ name: 'positive', expression: '$.cents > 0' }],
  });
const candidate = revisionFor(quote('v1.1'));

function entryAt(weight) {
  const steps = [{ weight, minCalls: 50 }];
  const progress = { state: 'progressing', weight, step: 1, steps, maxFailureRate: 0.02, message: 'step 1 of 1' };
  const rollout = {
    revision: candidate.name,
    id: candidate.contract.id,
    startedAt: new Date().toISOString(),
    ...progress,
  };
  return entryFor(quote('v1.0'), { candidate, rollout });
}

async function start(weight, skills = ['*']) {
  const gateway = await startReplica([
    entryAt(weight),
    entryFor(grant('all', { subjects: [{ agent: 'tester' }], skills, permissions: ['quote'] })),
  ]);
  onTestFinished(() => gateway.stop());
  gateway.setPods(entryAt(weight).serving, [older.origin]);
  gateway.setPods(candidate, [newer.origin]);
  return gateway;
}

async function centsOf(gateway, count, headersOf = () => ({}), id = 'quote') {
  const cents = [];
  for (let index = 0; index < count; index++)
    cents.push((await gateway.call(id, {}, { headers: headersOf(index) })).body.cents);
  return cents;
}

test('a canary never has more than its share, however few the calls', async () => {
  const cents = await centsOf(await start(15), 100);
  const taken = (count) => cents.slice(0, count).filter((each) => each === 2).length;
  for (let count = 1; count <= 100; count++) expect(taken(count)).toBe(Math.floor((count * 15) / 100));
});

test('a session stays with one revision, and moves only forward as the weight grows', async () => {
  const gateway = await start(30);
  const session = (index) => ({ 'x-session-id': `s${index}` });
  const first = await centsOf(gateway, 60, session);
  expect(new Set(first)).toEqual(new Set([1, 2]));
  expect(await centsOf(gateway, 60, session)).toEqual(first);

  gateway.registry.put(entryAt(70));
  const later = await centsOf(gateway, 60, session);
  expect(later).not.toEqual(first);
  expect(later.every((cents, index) => cents >= first[index])).toBe(true);
});

test('a pinned version, a grant that misses the new id, or a canary with no pod keeps calls on the old revision', async () => {
  const gateway = await start(100);
  expect(await centsOf(gateway, 2)).toEqual([2, 2]);
  expect(await centsOf(gateway, 2, undefined, 'test:run:quote:v1.0')).toEqual([1, 1]);
  gateway.setPods(candidate, []);
  expect(await centsOf(gateway, 2)).toEqual([1, 1]);
  expect(await centsOf(await start(100, ['test:run:quote:v1.0']), 2)).toEqual([1, 1]);
});

test("a canary's failed hook is withheld and reaches the controller at once; a caller's mistake is not counted", async () => {
  const gateway = await start(100);
  await gateway.call('quote', {});
  expect((await gateway.call('quote', { heavy: 'very' })).status).toBe(400);
  const { cursor } = await gateway.control.signals({ waitMs: 0 });
  const poll = gateway.control.signals({ after: cursor, waitMs: 600_000 });

  const failed = await gateway.call('quote', { heavy: true });
  expect(failed.body.code).toBe('verification_failed');
  expect((await poll).revisions.find(({ revision }) => revision === candidate.name)).toMatchObject({
    calls: 2,
    failures: 1,
    recentFailures: [{ invocation: failed.id, code: 'verification_failed', hook: 'positive' }],
  });
});

test('only an auditor of the skill is shown its rollout', async () => {
  const gateway = await start(10);
  const { body } = await gateway.send('/rollouts', { token: gateway.auditor });
  expect(body.rollouts).toMatchObject([{ skill: 'test:run:quote:v1.0', id: 'test:run:quote:v1.1', weight: 10 }]);
  expect((await gateway.send('/rollouts')).body.rollouts).toEqual([]);
});

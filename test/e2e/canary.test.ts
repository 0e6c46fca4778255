import { beforeAll, expect, test } from 'vitest';
import { LABELS } from '../../src/api/names.ts';
import { PATIENTLY } from './support/kubectl.ts';
import { metricsOf, rolledOut, system } from './support/release.ts';
import { container, shape, skill } from './support/resources.ts';
import { scene } from './support/scene.ts';

const { namespace, agent } = scene('e2e-canary');

const ID = 'canary:double:number:v1';
const INPUTS = [{ n: 1 }, { n: 20 }, { n: 300 }];
const FIRST_WEIGHT = 10;

const doubler = (release, twice = 'n * 2') =>
  skill('doubler', {
    id: ID,
    inputSchema: shape({ n: 'integer' }),
    outputSchema: shape({ twice: 'integer', release: 'string' }),
    examples: [{ name: 'two', input: { n: 2 } }],
    verificationHooks: [{ name: 'doubled', expression: '$.twice == input.n * 2' }],
    timeoutMs: 3000,
    container: container(`({ n }) => ({ twice: ${twice}, release: '${release}' })`),
    rollout: {
      steps: [
        { weight: FIRST_WEIGHT, minCalls: 10 },
        { weight: 50, minCalls: 20 },
      ],
      maxFailureRate: 0.2,
    },
  });

const isRight = ({ n }, { twice }) => twice === n * 2;
const status = async () => (await namespace.get('skill/doubler')).status;
const revisions = async () =>
  (await namespace.pods(`${LABELS.skill}=doubler`)).map(({ metadata }) => metadata.labels[LABELS.revision]);

beforeAll(() => namespace.publish(doubler('first'), agent.grant('all', { skills: ['canary:*'] })));

test('a revision that fails a hook on real inputs gets its share at most, is aborted, and stays so', async () => {
  const { servingRevision } = await status();
  const load = await agent.load(ID, INPUTS);
  // Right for the example, and for no other input.
  await namespace.apply(doubler('bad', 'n + 2'));
  await namespace.waitFor('Stalled', 'skill/doubler');
  await expect.poll(revisions, PATIENTLY).toEqual([servingRevision]);
  const { failed, wrong, answers } = await load.stop(isRight);
  const aborted = await status();

  expect(aborted).toMatchObject({ servingRevision, examples: '1/1', rollout: '1/2 aborted' });
  expect(wrong).toEqual([]);
  expect(new Set(failed.map(({ body }) => body.code))).toEqual(new Set(['verification_failed']));
  expect(failed.filter(({ text }) => text.includes('"bad"'))).toEqual([]);
  // Over the canary's own time, since the calls before and after it would flatter the share.
  const during = answers.filter(
    ({ startedAt }) => startedAt >= failed[0].startedAt && startedAt <= failed.at(-1).startedAt,
  );
  console.log(`The bad revision took ${failed.length} of the ${during.length} calls from its first to its last`);
  // Each of the load's four callers may have a call in flight at either end.
  expect(failed.length - 1).toBeLessThanOrEqual(((during.length + 8) * FIRST_WEIGHT) / 100);

  const later = await agent.load(ID, INPUTS);
  await system.kubectl('delete', 'pods', '--selector=app.kubernetes.io/component=controller');
  await rolledOut('controller');
  await expect
    .poll(() => metricsOf('controller'), PATIENTLY)
    .toMatch(/^skillgate_controller_reconcile_total\{kind="Skill"/m);
  expect(await status()).toEqual(aborted);
  expect(await revisions()).toEqual([servingRevision]);
  expect(await later.stop((_, { release }) => release === 'first')).toMatchObject({ failed: [], wrong: [] });
});

test('a good revision is promoted with no failed call', async () => {
  const load = await agent.load(ID, INPUTS);
  await namespace.publish(doubler('good'));
  await expect.poll(revisions, PATIENTLY).toEqual([(await status()).servingRevision]);
  const { failed, wrong, answers } = await load.stop(isRight);

  expect({ failed, wrong }).toEqual({ failed: [], wrong: [] });
  expect([answers[0].body.release, answers.at(-1).body.release]).toEqual(['first', 'good']);
  expect(await namespace.kubectl('events', '--for=skill/doubler')).toMatch(/step 2 of 2: it takes 50%[^]+Published/);
});

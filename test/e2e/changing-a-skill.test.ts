import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { LABELS } from '../../src/api/names.ts';
import { PATIENTLY, run } from './support/kubectl.ts';
import { leader, metricsOf, rolledOut, system } from './support/release.ts';
import { container, shape, skill } from './support/resources.ts';
import { scene } from './support/scene.ts';

const { namespace, agent } = scene('e2e-changing-a-skill');

const ID = 'changes:double:number:v1';
const INPUTS = [{ n: 1 }, { n: 20 }, { n: 300 }];

const doubler = (spec) =>
  skill('doubler', {
    id: ID,
    inputSchema: shape({ n: 'integer' }),
    examples: [{ name: 'two', input: { n: 2 } }],
    verificationHooks: [{ name: 'doubled', expression: '$.twice == input.n * 2' }],
    ...spec,
  });

const SOUND = doubler({
  outputSchema: shape({ twice: 'integer', release: 'string' }),
  container: container(`({ n }) => ({ twice: n * 2, release: 'sound' })`),
});
// Wrong for the example alone, so no check but the gate would keep its other answers from callers.
const BROKEN = doubler({
  ...SOUND.spec,
  container: container(`({ n }) => ({ twice: n === 2 ? 5 : n * 2, release: 'broken' })`),
});

const pods = async () => (await namespace.pods(`${LABELS.skill}=doubler`)).map(({ metadata }) => metadata.name);

/** The API server's own count, which includes writes that change nothing. Kubernetes itself writes others' status. */
async function writes() {
  const ours =
    /resource="(skill\w*|secrets|configmaps|controllerrevisions|networkpolicies)"|resource="(deployments|services)".*subresource=""/;
  return (await run('kubectl', ['get', '--raw=/metrics']))
    .split('\n')
    .filter((line) => /^apiserver_request_total.*verb="(POST|PUT|PATCH|APPLY|DELETE)"/.test(line) && ours.test(line));
}

beforeAll(() => namespace.publish(SOUND, agent.grant('all', { skills: ['changes:*'] })));

test('an image that breaks its examples never answers a caller, and status says why', async () => {
  await namespace.publish(SOUND);
  const load = await agent.load(ID, INPUTS);
  await namespace.apply(BROKEN);
  await namespace.waitFor('Stalled', 'skill/doubler');
  await sleep(1000);
  const { made, failed, wrong } = await load.stop((_, { release }) => release === 'sound');

  expect(made).toBeGreaterThan(0);
  expect({ failed, wrong }).toEqual({ failed: [], wrong: [] });
  expect(await namespace.condition('skill/doubler', 'Ready')).toMatchObject({
    status: 'False',
    message: expect.stringMatching(/two.*doubled/s),
  });
});

test('an edit that needs no pods is live within 1 s, and starts none', async () => {
  await namespace.publish(SOUND);
  await expect.poll(pods, PATIENTLY).toHaveLength(1);
  const before = await pods();

  const delays = [];
  for (const description of ['One.', 'Two.', 'Three.', 'Four.', 'Five.']) {
    // From before kubectl starts, so the figure can only overstate.
    const start = performance.now();
    await namespace.patch('skill/doubler', { spec: { description } });
    await expect
      .poll(async () => (await agent.get(`/skills/${ID}`)).body.description, { ...PATIENTLY, interval: 5 })
      .toBe(description);
    delays.push(Math.round(performance.now() - start));
  }
  console.log(`Edits were live ${delays.join(', ')} ms after kubectl started`);

  expect(delays.toSorted((a, b) => a - b)[2]).toBeLessThan(1000);
  expect(await pods()).toEqual(before);
});

test('a settled cluster sees no writes, also after a controller restart', async () => {
  const beforeEdit = await writes();
  await namespace.publish({ ...SOUND, spec: { ...SOUND.spec, owner: 'The e2e suite' } });
  await sleep(2000);
  const settled = await writes();
  expect(settled).not.toEqual(beforeEdit);

  const oldLeader = await leader();
  await system.kubectl('delete', 'pods', '--selector=app.kubernetes.io/component=controller');
  await rolledOut('controller');
  await expect
    .poll(() => metricsOf('controller'), PATIENTLY)
    .toMatch(/^skillgate_controller_reconcile_total\{kind="Skill"/m);
  await sleep(3000);

  expect(await leader()).not.toBe(oldLeader);
  expect(await writes()).toEqual(settled);
});

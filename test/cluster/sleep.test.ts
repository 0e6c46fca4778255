import { expect, test } from 'vitest';
import { TYPES } from '../../src/kube/objects.ts';
import { stage } from './support/stage.ts';

const s = await stage();

const ASLEEP = { state: 'ready', readyReplicas: 0 };
const sleeper = (name, spec = {}) => s.container(name, { scaleToZero: { idleSeconds: 1 }, ...spec });
const scalesTo = (deployment, replicas) =>
  s.until(async () => expect((await s.read(deployment)).spec.replicas).toBe(replicas));

/** Waits for the controller to stop the pods, and does what the cluster would. */
async function fallsAsleep(skill, deployment) {
  await scalesTo(deployment, 0);
  const { namespace, name } = deployment.metadata;
  await s.admin.delete({ ...TYPES.EndpointSlice, metadata: { namespace, name } });
  await s.setReady(deployment, 0);
  await s.reaches(skill, 'Asleep', ASLEEP);
}

async function asleep(skill) {
  await s.apply(skill);
  const deployment = await s.candidateOf(skill);
  await s.runPods(deployment);
  await fallsAsleep(skill, deployment);
  return deployment;
}

async function wakes(deployment, replicas = 1) {
  await scalesTo(deployment, replicas);
  await s.runPods(await s.read(deployment));
}

test.concurrent('an idle skill sleeps with its spec untouched, and calls wake it to its replicas', async () => {
  const skill = sleeper('napper', { replicas: 2 });
  const deployment = await asleep(skill);
  expect(await s.read(skill)).toMatchObject({ metadata: { generation: 1 }, spec: { replicas: 2 } });

  await s.admin.patch(await s.read(skill), { spec: { replicas: 3 } });
  await s.reaches(skill, 'Asleep', ASLEEP);
  const answers = Promise.all(Array.from({ length: 20 }, (_, n) => s.call('napper', { n })));
  await s.reaches(skill, 'Waking', { state: 'ready' });
  await wakes(deployment, 3);
  expect(await answers).toEqual(Array.from({ length: 20 }, (_, n) => ({ status: 200, body: { n } })));
  await fallsAsleep(skill, deployment);
});

test.concurrent('a new revision of a sleeping skill is proven, and sleeps in its turn', async () => {
  const old = await asleep(sleeper('renewed'));
  const skill = sleeper('renewed', { examples: [{ name: 'same', input: { n: 1 }, output: { n: 1 } }] });
  await s.apply(skill);
  const deployment = await s.candidateOf(skill);
  const calls = await s.runPods(deployment);
  await fallsAsleep(skill, deployment);

  expect(calls).toHaveLength(1);
  expect((await s.read(skill)).status).toMatchObject({ servingRevision: deployment.metadata.name, examples: '1/1' });
  expect((await s.read(old)).metadata.generation).toBe(2);
});

test.concurrent('a call that waits for a revision is answered although a newer one takes over', async () => {
  const skill = sleeper('overtaken');
  const old = await asleep(skill);
  const answer = s.call('overtaken', { n: 1 });
  await scalesTo(old, 1);
  await s.apply(sleeper('overtaken', { timeoutMs: 1000 }));
  const next = await s.candidateOf(skill);
  await s.runPods(next);
  await fallsAsleep(skill, next);
  await wakes(old);
  expect(await answer).toEqual({ status: 200, body: { n: 1 } });
});

test.concurrent('without scaleToZero it wakes, and calls wait meanwhile', async () => {
  const deployment = await asleep(sleeper('roused'));
  const skill = await s.apply(s.container('roused'));
  await s.reaches(skill, 'Waking');
  const answer = s.call('roused');
  await wakes(deployment);
  expect((await answer).status).toBe(200);
  await s.reaches(skill, 'Published');
});

test.concurrent('a skill that does not wake in time is no longer Ready', async () => {
  const skill = sleeper('comatose', { scaleToZero: { idleSeconds: 1, wakeSeconds: 1 } });
  const deployment = await asleep(skill);
  expect((await s.call('comatose')).body).toMatchObject({ code: 'skill_unavailable', executed: 'no' });
  await s.reaches(skill, 'PodsNotReady', { state: 'progressing' });
  await scalesTo(deployment, 1);
});

test('a restart wakes no skill, and strands no call that came meanwhile', async () => {
  const [, wanted] = await Promise.all([asleep(sleeper('dormant')), asleep(sleeper('wanted'))]);
  const before = await s.settled();
  const calls = [];
  await s.restart(async () => calls.push(s.call('wanted')));
  await wakes(wanted);
  expect(await Promise.all(calls)).toEqual([{ status: 200, body: {} }]);
  expect(s.writes().slice(before)).not.toContainEqual(expect.stringContaining('dormant'));
});

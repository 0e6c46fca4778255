import { expect, test } from 'vitest';
import { TYPES } from '../../src/kube/objects.ts';
import { kubectl } from '../support/cluster.ts';
import { grant } from '../support/dev.ts';
import { stage } from './support/stage.ts';

const s = await stage();

const CONTRACT = {
  examples: [{ name: 'two', input: { n: 2 } }],
  verificationHooks: [{ name: 'doubled', expression: '$.n == input.n * 2' }],
  timeoutMs: 1000,
};
const STEPS = [
  { weight: 25, minCalls: 4 },
  { weight: 50, minCalls: 4 },
];

/** `expect.poll` cannot tell concurrent tests apart. */
const becomes = (probe, expected) => s.until(async () => expect(await probe()).toEqual(expected));
const saying = (text) => ({ message: expect.stringContaining(text) });
const doubling = (by) => (input) => ({ n: input.n * 2, by });
const rightForTwoOnly = () => ({ n: 4, by: 'new' });
const version = (name, tag, spec = {}) =>
  s.container(name, { ...CONTRACT, container: { image: `example/skill:${tag}` }, rollout: { steps: STEPS }, ...spec });
const deployments = async (skill) => (await s.owned(TYPES.Deployment, skill)).map(({ metadata }) => metadata.name);

/** Who answered each call, or the problem's code. */
async function callers(name, count) {
  const answers = [];
  while (answers.length < count) answers.push((await s.call(name, { n: 5 })).body);
  return answers.map(({ by, code }) => by ?? code);
}

/** Serves a first revision, and brings a second to its first step. */
async function begin(name, handler, spec = {}) {
  const old = (await s.deploy(version(name, 1, spec), doubling('old'))).metadata.name;
  const skill = version(name, 2, spec);
  await s.apply(skill);
  const calls = await s.runPods(await s.candidateOf(skill), handler);
  await s.reaches(skill, 'RollingOut', { state: 'progressing', examples: '1/1', servingRevision: old });
  await becomes(() => noticeOf(name), expect.objectContaining({ state: 'progressing', step: 1 }));
  return { skill, old, calls };
}

const noticeOf = async (name) =>
  (await s.system.request('/rollouts')).body.rollouts.find((one) => one.resource === name);

await s.publish(
  grant('auditor', { subjects: s.system.subjects, skills: ['*'], permissions: ['audit:read'] }, { namespace: s.home }),
);

test.concurrent('an endpoint goes by steps too, and the deadline aborts it', async () => {
  const rollout = { steps: STEPS, deadlineSeconds: 2 };
  await s.publish(s.endpoint('remote', { rollout }));
  const skill = await s.apply(s.endpoint('remote', { rollout, ...s.server.endpoint('double') }));
  await s.reaches(skill, 'RolloutAborted', saying("at the deadline of 2 s, it had answered 0 of the step's 4 calls"));

  await s.apply(s.endpoint('remote', { rollout: { steps: STEPS }, ...s.server.endpoint('double') }));
  await s.reaches(skill, 'RollingOut', { rollout: '1/2 at 25%' });
  await becomes(async () => (await s.call('remote', { n: 1 })).body, { n: 2 });
  await s.publish(s.endpoint('remote', s.server.endpoint('double')));
});

test.concurrent('a revert or a newer revision ends a rollout, and a spec that comes back starts again', async () => {
  const { skill, old } = await begin('edited', doubling('new'));
  await callers('edited', 16);
  await s.reaches(skill, 'RollingOut', { rollout: '2/2 at 50%' });

  await s.publish(version('edited', 1));
  expect(new Set(await callers('edited', 4))).toEqual(new Set(['old']));
  await becomes(() => deployments(skill), [old]);

  await s.apply(skill);
  await s.reaches(skill, 'PodsNotReady');
  await s.runPods(await s.candidateOf(skill), doubling('new'));
  await s.reaches(skill, 'RollingOut', { rollout: '1/2 at 25%' });

  await s.apply(version('edited', 3));
  const third = await s.candidateOf(skill);
  await becomes(async () => new Set(await deployments(skill)), new Set([old, third.metadata.name]));
  expect(new Set(await callers('edited', 4))).toEqual(new Set(['old']));
});

test.concurrent('a disabled skill waits at its step', async () => {
  const { skill } = await begin('paused', doubling('new'));
  await s.reaches(await s.apply(version('paused', 2, { state: 'disabled' })), 'RolloutPaused', { state: 'idle' });
  await becomes(() => callers('paused', 1), ['skill_disabled']);
  await s.reaches(await s.apply(skill), 'RollingOut', { rollout: '1/2 at 25%' });
});

test('across a restart a step keeps its count, and an abort holds until the spec changes', async () => {
  const [good, bad] = await Promise.all([begin('good', doubling('new')), begin('bad', rightForTwoOnly)]);
  expect(await callers('bad', 4)).toEqual(['old', 'old', 'old', 'verification_failed']);
  const abort = { state: 'stalled', rollout: '1/2 aborted', servingRevision: bad.old };
  await s.reaches(bad.skill, 'RolloutAborted', { ...abort, ...saying('1 of its 1 calls failed') });
  expect((await callers('good', 16)).filter((by) => by === 'new')).toHaveLength(4);
  await becomes(() => noticeOf('good'), expect.objectContaining({ step: 2, weight: 50 }));
  await becomes(() => deployments(bad.skill), [bad.old]);

  const writes = await s.settled();
  expect(await callers('good', 4)).toEqual(['old', 'new', 'old', 'new']);
  await s.restart();
  expect(await s.settled()).toBe(writes);
  expect(await callers('good', 4)).toEqual(['old', 'new', 'old', 'new']);
  expect((await s.reaches(good.skill, 'Published')).rollout).toBeUndefined();
  expect(new Set(await callers('good', 4))).toEqual(new Set(['new']));

  await s.reaches(await s.apply(version('bad', 2, { replicas: 2 })), 'RolloutAborted', abort);
  expect(new Set(await callers('bad', 8))).toEqual(new Set(['old']));
  expect(bad.calls).toHaveLength(2);
  await becomes(
    () => kubectl('events', '--for=skill/bad', '--namespace', s.team),
    expect.stringMatching(/Normal +RollingOut[^]+Warning +RolloutAborted/),
  );
  expect(await kubectl('get', 'skill/bad', '--namespace', s.team)).toMatch(/ROLLOUT[^]+1\/2 aborted/);

  await s.publish(version('bad', 1));
  await s.reaches(await s.apply(bad.skill), 'PodsNotReady');
});

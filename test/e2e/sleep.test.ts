import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { LABELS } from '../../src/api/names.ts';
import { PATIENTLY } from './support/kubectl.ts';
import { container, shape, skill } from './support/resources.ts';
import { scene } from './support/scene.ts';

const { namespace, agent } = scene('e2e-sleep');

const ID = 'sleep:double:number:v1';
const OURS = `${LABELS.skill}=doubler`;

/** Watches the skill's objects of a kind, and notes when one first matches. */
async function moment(kind, matches) {
  const path = `/apis/${kind.replace('/v1/', `/v1/namespaces/${namespace.name}/`)}?watch=1&labelSelector=${OURS}`;
  const watch = spawn('kubectl', ['get', '--raw', path], { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void watch.kill());
  const { promise: at, resolve } = Promise.withResolvers<number>();
  const lines = createInterface({ input: watch.stdout });
  lines.on('line', (line) => matches(JSON.parse(line).object) && resolve(Date.now()));
  await once(lines, 'line');
  return { at };
}

beforeAll(() =>
  namespace.publish(
    skill('doubler', {
      id: ID,
      inputSchema: shape({ n: 'integer' }),
      container: container('({ n }) => ({ twice: n * 2, since: performance.timeOrigin })'),
      scaleToZero: { idleSeconds: 2 },
    }),
    agent.grant('all', { skills: ['sleep:*'] }),
  ),
);

test.each([1, 200])('an idle skill reaches zero pods, and is woken by %i at once, which all succeed', async (count) => {
  await expect.poll(() => namespace.pods(OURS), PATIENTLY).toEqual([]);
  expect(await namespace.condition('skill/doubler', 'Ready')).toMatchObject({ status: 'True', reason: 'Asleep' });
  const [scaled, ready] = await Promise.all([
    moment('apps/v1/deployments', ({ spec }) => spec.replicas > 0),
    moment('discovery.k8s.io/v1/endpointslices', ({ endpoints }) => endpoints?.some((one) => one.conditions.ready)),
    // The agent's first request loads its HTTP client, which is no part of a wake.
    agent.get(`/skills/${ID}`),
  ]);

  const inputs = Array.from({ length: count }, (_, n) => ({ n }));
  const answers = await Promise.all(inputs.map((input) => agent.call(ID, input)));
  expect(answers.map(({ status, body }) => [status, body?.twice])).toEqual(inputs.map(({ n }) => [200, n * 2]));
  expect(await namespace.get('skill/doubler')).toMatchObject({ metadata: { generation: 1 }, spec: { replicas: 1 } });

  // These compare the clocks of two machines, unless the cluster is local.
  const calledAt = Math.min(...answers.map(({ startedAt }) => startedAt));
  const ends = answers.map(({ startedAt, ms }) => startedAt + ms);
  const times = [await scaled.at, answers[0].body.since, await ready.at, Math.min(...ends), Math.max(...ends)];
  console.log(
    'Milliseconds from the first call: Deployment scaled %i, process began %i, pod ready %i, answers %i to %i',
    ...times.map((time) => time - calledAt),
  );
});

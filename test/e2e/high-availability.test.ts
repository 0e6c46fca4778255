import { beforeAll, expect, test } from 'vitest';
import { PATIENTLY, run } from './support/kubectl.ts';
import { verify } from './support/receipts.ts';
import { HIGHLY_AVAILABLE, install, podsOf, system } from './support/release.ts';
import { container, skill } from './support/resources.ts';
import { scene } from './support/scene.ts';

const NAMESPACE = 'e2e-high-availability';
// With namespaced Roles only, which no other file tries.
const VALUES = [HIGHLY_AVAILABLE, `--set=watchNamespaces={${NAMESPACE}}`];

const { namespace, agent } = scene(NAMESPACE, ...VALUES);

const ID = 'availability:echo:slowly:v1';

const replicas = async () => (await podsOf('gateway')).map(({ status }) => `http://${status.podIP}:8080`);

beforeAll(() =>
  namespace.publish(
    skill('echo', {
      id: ID,
      container: container('(input) => new Promise((resolve) => setTimeout(resolve, input.ms, input))'),
    }),
    agent.grant('all', { skills: ['availability:*'] }),
  ),
);

test('two replicas on PostgreSQL go through a key rotation and a helm upgrade, and lose nothing', async () => {
  const oldReplicas = await replicas();
  expect(oldReplicas).toHaveLength(2);
  const early = await Promise.all(oldReplicas.map((origin) => agent.call(ID, { ms: 0 }, { origin })));
  const keysOf = async (origin) => (await agent.get('/.well-known/jwks.json', { origin })).body.keys;

  // Slow calls are in flight whenever a replica stops.
  const slow = await agent.load(ID, [{ ms: 2000 }]);
  const quick = await agent.load(ID, [{ ms: 0 }, { ms: 5 }]);
  await run(process.execPath, ['src/cli/main.ts', 'audit', 'rotate-key', `--namespace=${system.name}`]);
  for (const origin of oldReplicas) await expect.poll(() => keysOf(origin), PATIENTLY).toHaveLength(2);
  await install(...VALUES, '--set=logLevel=warn');
  const tallies = await Promise.all([slow, quick].map((load) => load.stop((input, output) => input.ms === output.ms)));

  expect(tallies).toMatchObject([
    { failed: [], wrong: [] },
    { failed: [], wrong: [] },
  ]);
  const newReplicas = await replicas();
  expect(newReplicas.filter((origin) => !oldReplicas.includes(origin))).toHaveLength(2);

  const answers = [...early, ...tallies.flatMap((tally) => tally.answers)];
  for (const origin of newReplicas) {
    const lost = [];
    for (const { headers } of answers) {
      const id = headers['skill-invocation-id'];
      if ((await agent.get(`/invocations/${id}`, { origin })).status !== 200) lost.push(id);
    }
    expect(lost).toEqual([]);
  }
  for (const answer of [...early, answers.at(-1)]) await verify(agent, answer);
});

import { beforeAll, expect, test, vi } from 'vitest';
import { skillgate } from '../support/dev.ts';
import { PATIENTLY } from './support/kubectl.ts';
import { container, skill } from './support/resources.ts';
import { scene } from './support/scene.ts';

const { namespace, agent } = scene('e2e-repair');

const idOf = (name) => `repairs:run:${name}:v1`;
const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'rates' }, stringData: { KEY: 'k' } };

beforeAll(async () => {
  await namespace.apply(secret);
  await namespace.publish(
    skill('hungry', {
      id: idOf('hungry'),
      container: {
        ...container('() => ({ bytes: Buffer.alloc(150 * 2 ** 20, 1).length })'),
        resources: { limits: { memory: '128Mi' } },
      },
    }),
    skill('boxed', {
      id: idOf('boxed'),
      timeoutMs: 5000,
      sandbox: { source: 'export default () => ({ bytes: new Uint8Array(12 * 2 ** 20).length })', memoryMb: 8 },
    }),
    skill('keyed', {
      id: idOf('keyed'),
      container: { ...container('() => ({})'), envFrom: [{ secretRef: { name: 'rates' } }] },
    }),
    agent.grant('all', { skills: ['repairs:*'] }),
  );
});

const call = async (name) => (await agent.call(idOf(name), {})).status;

/** Keeps calling until the skill has exactly one repair, with this status. */
const repairIs = (name, status) =>
  vi.waitFor(
    async () => {
      for (let calls = 0; calls < 3; calls++) await call(name);
      const { items } = await namespace.get('skillrepairs', `--selector=skillgate.dev/skill=${name}`);
      expect(items).toMatchObject([{ status }]);
      return items[0];
    },
    { ...PATIENTLY, interval: 1000 },
  );

test.concurrent.each([
  ['a container', 'hungry', { container: { resources: { limits: { memory: '256Mi' } } } }],
  ['a sandbox', 'boxed', { sandbox: { memoryMb: 16 } }],
])('%s that runs out of memory serves again once its repair is approved', async (_, name, patch) => {
  const { metadata } = await repairIs(name, { state: 'open', reason: 'OutOfMemory', proposal: { patch } });
  expect(await skillgate(['repair', 'approve', metadata.name, '--yes', '-n', namespace.name])).toMatchObject({
    code: 0,
  });
  await repairIs(name, { state: 'resolved', resolution: 'Replaced' });
  await namespace.waitFor('Ready', `skill/${name}`);
  expect(await call(name)).toBe(200);
});

test.concurrent('pods that lack a Secret get a repair that names it, until it is back', async () => {
  await namespace.kubectl('delete', 'secret', 'rates');
  await namespace.kubectl('delete', 'pods', '--selector=skillgate.dev/skill=keyed', '--wait=false');
  await repairIs('keyed', { state: 'open', reason: 'SecretMissing', diagnosis: expect.stringContaining('"rates"') });
  await namespace.apply(secret);
  await repairIs('keyed', { state: 'resolved', resolution: 'Recovered' });
});

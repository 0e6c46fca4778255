import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../api/files.ts';
import { eventually, kubectl } from '../support/cluster.ts';
import { startSkills } from '../support/skill-server.ts';
import { stage } from './support/stage.ts';

const stuck = await startSkills({ hang: () => new Promise(() => {}) });
const s = await stage(() => [`--allow-endpoint=${new URL(stuck.origin).host}`], 2);

describe('among namespaces', () => {
  const examples = [{ name: 'one', input: {} }];
  const statusOf = async (name) => (await s.call(name)).status;

  test("examples that hang in one namespace do not hold up another's", async ({ onTestFinished }) => {
    const spec = { ...stuck.endpoint('hang'), examples, timeoutMs: 600_000 };
    const hanging = await Promise.all(
      Array.from({ length: 33 }, (_, n) => s.apply(s.endpoint(`hanging${n}`, spec, { namespace: s.other }))),
    );
    onTestFinished(async () => {
      await Promise.all(hanging.map((skill) => s.admin.delete(skill)));
      await stuck.close();
    });
    await eventually(() => stuck.calls.hang).toHaveLength(32);
    await s.publish(s.endpoint('prompt', { examples }));
    expect(stuck.calls.hang).toHaveLength(32);
  });

  test('a watched namespace that has lost its RoleBindings stops no other, and is served again once they are back', async () => {
    await s.publish(s.endpoint('cut-off', {}, { namespace: s.other }));
    const bindings = await kubectl('get', 'rolebindings', '--namespace', s.other, '-o', 'yaml');

    await s.restart(async () => {
      await s.system.gateway.stop();
      await kubectl('delete', 'rolebindings', '--all', '--namespace', s.other);
      await s.system.startGateway(0);
    });
    await s.publish(s.endpoint('unaffected'));
    await eventually(async () => (await s.system.request('/readyz')).status).toBe(200);
    expect([await statusOf('unaffected'), await statusOf('cut-off')]).toEqual([200, 404]);

    await kubectl('create', '--filename', folderWith({ 'bindings.yaml': bindings }));
    await eventually(() => statusOf('cut-off')).toBe(200);
  });
});

describe('with two gateway replicas', () => {
  const rollout = { steps: [{ weight: 100, minCalls: 4 }] };
  const verificationHooks = [{ name: 'doubled', expression: '$.n == input.n * 2' }];
  const ROLLING = { rollout: '1/1 at 100%' };

  /** Brings a second revision to its only step, at both gateways. Each gateway has sent it one call by then. */
  async function begin(name) {
    await s.publish(s.endpoint(name, { rollout }));
    const skill = await s.apply(s.endpoint(name, { rollout, ...s.server.endpoint('double') }));
    await s.reaches(skill, 'RollingOut', ROLLING);
    for (const replica of [0, 1])
      await eventually(async () => (await s.call(name, { n: 1 }, replica)).body).toEqual({ n: 2 });
    return skill;
  }

  test("the replicas' calls add up to a step", async () => {
    const skill = await begin('summed');
    for (const replica of [0, 1]) await s.call('summed', { n: 1 }, replica);
    await s.reaches(skill, 'Published');
  });

  test('while one replica is unreachable, failures abort, but nothing is promoted or put to sleep', async () => {
    const good = await begin('good');
    await s.publish(s.endpoint('bad', s.server.endpoint('double')));
    const bad = await s.apply(s.endpoint('bad', { rollout, verificationHooks }));
    await s.reaches(bad, 'RollingOut', ROLLING);
    const idle = await s.deploy(s.container('idle'));

    await s.system.gateways[1].stop();
    await s.system.controller.logs(/A gateway replica does not answer/);
    await s.apply(s.container('idle', { scaleToZero: { idleSeconds: 1 } }));
    for (let call = 0; call < 4; call++) await s.call('good', { n: 1 });
    await eventually(async () => (await s.call('bad', { n: 1 })).body.code).toBe('verification_failed');
    await s.reaches(bad, 'RolloutAborted');
    // Past the idle time, and the poll that would report it.
    await sleep(2500);
    expect((await s.read(good)).status).toMatchObject({ ...ROLLING, candidateRevision: expect.any(String) });
    expect((await s.read(idle)).spec.replicas).toBe(1);

    await s.system.startGateway(1);
    await s.reaches(good, 'Published');
    await eventually(async () => (await s.read(idle)).spec.replicas).toBe(0);
  });
});

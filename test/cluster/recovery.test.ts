import { expect, test } from 'vitest';
import { LABELS, OBJECTS } from '../../src/api/names.ts';
import { TYPES } from '../../src/kube/objects.ts';
import { eventually } from '../support/cluster.ts';
import { idOf } from '../support/dev.ts';
import { stage } from './support/stage.ts';

// One install lives through these tests, in order.
const s = await stage();

const GOOD = Array.from({ length: 50 }, (_, n) => s.endpoint(`good${n}`, { description: `${n} `.repeat(10_000) }));
const DOUBLER = { ...s.server.endpoint('double'), examples: [{ name: 'two', input: { n: 2 }, output: { n: 4 } }] };
const claimant = (name) => s.endpoint(name, { id: idOf('contested') });

const secret = (name) => ({ ...TYPES.Secret, metadata: { namespace: s.home, name } });
const shards = async () =>
  (await s.admin.list<any>(TYPES.ConfigMap, { namespace: s.home, labelSelector: `${LABELS.registry}=true` })).items;
const entries = async () => Object.assign({}, ...(await shards()).map(({ data }) => data));
const statusOf = async (name) => (await s.call(name)).status;

test('an install with no Skill is ready, and lists none', async () => {
  expect(await s.system.request('/skills')).toMatchObject({ status: 200, body: { skills: [] } });
  for (const path of ['/healthz', '/readyz']) expect((await fetch(s.system.controller.origin + path)).status).toBe(200);
  expect(await s.system.controller.metrics()).toMatch(/^skillgate_controller_leader 1/m);
});

test('more than a ConfigMap holds is served, beside a bad Skill and two that claim one id', async () => {
  const bad = await s.apply(s.endpoint('bad', { inputSchema: { type: 'strng' } }));
  await Promise.all(GOOD.map((skill) => s.apply(skill)));
  for (const skill of GOOD) await s.reaches(skill, 'Published');
  await s.publish(claimant('zebra'));
  await s.reaches(await s.apply(claimant('aardvark')), 'IdConflict', { message: expect.stringContaining('zebra') });
  await s.reaches(bad, 'InvalidSchema', { message: expect.stringContaining('spec.inputSchema') });

  expect(JSON.stringify(await entries()).length).toBeGreaterThan(2 ** 20);
  for (const { metadata } of GOOD) expect(await statusOf(metadata.name)).toBe(200);
  await s.admin.delete(GOOD[0]);
  await eventually(() => statusOf('good0')).toBe(404);
});

test('an edit writes one shard, one status and nothing else', async () => {
  const before = await s.settled();
  await s.publish({ ...GOOD[1], spec: { ...GOOD[1].spec, owner: 'Us' } });
  await s.settled();
  expect(s.writes().slice(before)).toEqual([
    expect.stringMatching(/^PUT .*skillgate-registry/),
    expect.stringMatching(/good1\/status$/),
  ]);
});

test('a Skill too large for a shard says so', async () => {
  const skill = await s.apply(s.endpoint('huge', { inputSchema: { description: 'x'.repeat(400_000) } }));
  await s.reaches(skill, 'TooLarge', { state: 'stalled' });
});

test('shards that are deleted or edited by hand are put back, and calls go on', async () => {
  const before = await entries();
  const [edited, ...deleted] = (await shards()).reverse();
  await s.admin.patch(edited, { data: { format: '0', stray: '{}' } });
  for (const shard of deleted) await s.admin.delete(shard);
  expect(await statusOf('good2')).toBe(200);
  await eventually(entries).toEqual(before);
});

test('a restart catches up with deletions, rebuilds the registry whole, and changes no decision or key', async () => {
  await s.publish(s.endpoint('doubler', DOUBLER));
  const broken = await s.apply(s.endpoint('doubler', { ...DOUBLER, ...s.server.endpoint('echo') }));
  await s.reaches(broken, 'ExamplesFailed');
  const doomed = s.container('doomed', {}, { namespace: s.other });
  await s.deploy(doomed);
  const keys = await s.read(secret(OBJECTS.signingSecret));
  const { [`Skill_${s.other}_doomed`]: _, ...survivors } = await entries();

  await s.restart(async () => {
    await s.admin.delete(doomed);
    await eventually(() => s.owned(TYPES.Deployment, doomed)).toEqual([]);
    expect(await s.read(doomed), 'no finalizer holds it').toBeUndefined();
    for (const shard of await shards()) await s.admin.delete(shard);
    await s.admin.delete(secret(OBJECTS.internalSecret));
    expect(await statusOf('good2')).toBe(200);
  });

  await eventually(shards).toContainEqual(
    expect.objectContaining({ metadata: expect.objectContaining({ name: OBJECTS.registry }) }),
  );
  expect(await entries()).toEqual(survivors);
  await eventually(() => statusOf('doomed')).toBe(404);
  expect((await s.call('doubler', { n: 5 })).body).toEqual({ n: 10 });
  await s.publish(s.endpoint('later'));
  await s.reaches(broken, 'ExamplesFailed');
  await s.reaches(claimant('aardvark'), 'IdConflict');
  expect(await s.read(keys)).toEqual(keys);
});

test('an id passes to the Skill that waited for it', async () => {
  await s.admin.delete(claimant('zebra'));
  await s.reaches(claimant('aardvark'), 'Published');
});

test('what changed while the API server was away is caught up with, after a 410 too', async () => {
  s.proxy.cutOff();
  await s.admin.delete(GOOD[3]);
  const skill = await s.apply(s.endpoint('meanwhile'));
  const expired = new Set();
  s.proxy.fault = ({ isWatch, url }, response) => {
    const watch = url.pathname + url.searchParams.get('labelSelector') + url.searchParams.get('fieldSelector');
    if (!isWatch || expired.has(watch)) return false;
    expired.add(watch);
    return Boolean(response.writeHead(410).end('{"reason": "Expired"}'));
  };
  await s.reaches(skill, 'Published');
  await eventually(() => statusOf('good3')).toBe(404);
  s.proxy.heal();
});

test('status says so while the registry cannot be written', async () => {
  s.proxy.fault = ({ method, url }, response) =>
    method === 'PUT' && url.pathname.includes(OBJECTS.registry) && Boolean(response.writeHead(503).end());
  const skill = await s.apply(s.endpoint('delayed'));
  await s.reaches(skill, 'RegistryUnavailable', { state: 'progressing' });
  s.proxy.heal();
  await s.reaches(skill, 'Published');
});

test('a second controller stands by, ready, and takes over when the first stops', async () => {
  const standby = await s.system.startController();
  await eventually(async () => (await fetch(`${standby.origin}/readyz`)).status).toBe(200);
  expect(await standby.metrics()).toMatch(/^skillgate_controller_leader 0/m);
  expect(await s.stopController()).toBe(0);
  await s.publish(s.endpoint('inherited'));
  expect(await standby.metrics()).toMatch(/^skillgate_controller_leader 1/m);
});

test('nothing turns Ready while no gateway answers', async () => {
  await s.system.gateway.stop();
  await s.reaches(await s.apply(s.endpoint('unserved')), 'GatewayUnavailable', { state: 'progressing' });
  await s.reaches(await s.apply(s.endpoint('unproven', DOUBLER)), 'ProofDelayed', { state: 'progressing' });
});

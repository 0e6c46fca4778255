import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, describe, expect, test } from 'vitest';
import { ANNOTATIONS } from '../../src/api/names.ts';
import { TYPES } from '../../src/kube/objects.ts';
import { modelServer } from '../repair/model-server.ts';
import { adminKubeconfig, allow, kubectl, serviceAccount } from '../support/cluster.ts';
import { grant, idOf, skillgate } from '../support/dev.ts';
import { deadEndpoint, startSkills } from '../support/skill-server.ts';
import { stage } from './support/stage.ts';

const fail = (status, response) => void response.writeHead(status).end();
const state = { indexed: false, well: false };
const skills = await startSkills({
  slow: async ({ ms = 0 }) => (await sleep(ms), {}),
  good: () => ({ cents: 95, byUser: {} }),
  drifted: () => ({ cents: '95', byUser: { 'ann@example.com': 'x' } }),
  negative: () => ({ cents: -5 }),
  picky: (_, { response }) => fail(422, response),
  crash: (_, { response }) => fail(500, response),
  moody: ({ crash }, { response }) => (crash ? fail(500, response) : state.well ? {} : { cents: 'none' }),
  search: (_, { response }) => (state.indexed ? {} : fail(500, response)),
  purge: () => ({}),
  reindex: () => ((state.indexed = true), {}),
});
const dead = await deadEndpoint();
const model = await modelServer(() => ({
  diagnosis: 'It crashes at times.',
  proposal: { patch: { retry: { attempts: 2 } } },
}));
afterAll(() => Promise.all([skills.close(), model.close()]));

const it = await stage(() => [
  ...[skills.origin, dead.endpoint.url].map((url) => `--allow-endpoint=${new URL(url).host}`),
  '--repair-model=tiny',
  `--repair-model-url=${model.url}`,
]);
const { admin, team, until, call } = it;
const publish = (object) => it.publish(object);

const PRICE = {
  outputSchema: { properties: { cents: { type: 'integer' }, byUser: { additionalProperties: { type: 'integer' } } } },
};
const served = (name, route, spec = {}, metadata = {}) =>
  it.endpoint(name, { ...skills.endpoint(route), ...spec }, metadata);
const repairsOf = (object) => it.owned(TYPES.SkillRepair, object);
const cli = (args, KUBECONFIG = adminKubeconfig()) =>
  skillgate(['repair', ...args, '-n', team], { env: { KUBECONFIG } });
const approve = (repair, ...flags) => cli(['approve', repair.metadata.name, '--yes', ...flags]);
const refused = (text) => ({ code: 1, stderr: expect.stringContaining(text) });

async function callTimes(count, { metadata }, input = {}) {
  const codes = [];
  while (codes.length < count) codes.push((await call(metadata.name, input)).body.code ?? 'ok');
  return codes;
}

/** Waits until the resource has exactly one repair, with this status. */
const repairIs = (object, status) =>
  until(async () => {
    const repairs = await repairsOf(object);
    expect(repairs).toMatchObject([{ status }]);
    return repairs[0];
  });

async function broken(object, status, input = {}) {
  await publish(object);
  await callTimes(3, object, input);
  return repairIs(object, { state: 'open', ...status });
}

async function expectRestored(object, input = {}) {
  await repairIs(object, { state: 'resolved', resolution: 'Replaced' });
  await it.reaches(object, 'Published');
  expect(await callTimes(1, object, input)).toEqual(['ok']);
}

describe.concurrent('each cause gets one repair', () => {
  test('a timeout that every call passes is raised to fit a measurement', async () => {
    const object = served('slow', 'slow', { timeoutMs: 100 });
    const repair = await broken(object, { reason: 'TimeoutTooShort' }, { ms: 400 });
    const { timeoutMs } = repair.status.proposal.patch;
    expect(timeoutMs).toBeGreaterThanOrEqual(800);

    const printed = await approve(repair, '-o', 'patch');
    expect(JSON.parse(printed.stdout)).toEqual([{ op: 'add', path: '/spec/timeoutMs', value: timeoutMs }]);
    expect((await it.read(object)).spec.timeoutMs).toBe(100);

    expect((await cli(['approve', repair.metadata.name])).stdout).toContain(
      `-  timeoutMs: 100\n+  timeoutMs: ${timeoutMs}\n`,
    );
    await expectRestored(object, { ms: 400 });
    expect(await approve(repair)).toMatchObject(refused('is stale'));
  });

  test('a write that timed out is never run again to measure it', async () => {
    const object = served('slow-write', 'slow', { timeoutMs: 100, effects: 'write' });
    const diagnosis = expect.stringContaining('no call may be repeated');
    const repair = await broken(object, { reason: 'Timeout', diagnosis }, { ms: 401 });
    expect(repair.status.proposal).toBeUndefined();
    expect(skills.calls.slow.filter(({ input }) => input.ms === 401).length).toBeLessThanOrEqual(3);
  });

  test('drifted output is named by field, with no part of a payload, even where a fallback hides it', async () => {
    await publish(served('spare', 'good'));
    const object = served('drifted', 'drifted', { ...PRICE, fallback: { skill: 'spare' } });
    const repair = await broken(object, { reason: 'OutputDrift' }, { card: 'private-input' });
    expect(repair.status.diagnosis).toContain('output.cents must be integer, not string');
    expect(repair.status.diagnosis).toContain('output.byUser.* must be integer');
    expect(JSON.stringify(repair)).not.toMatch(/ann@|private-input/);
    expect(await approve(repair)).toMatchObject(refused('there is no proposal'));
  });

  test('a hook that began to fail with a revision is rolled back, and permissions are not', async () => {
    const verificationHooks = [{ name: 'plausible', expression: '$.cents > 0' }];
    const { servingRevision } = await publish(served('hooked', 'good', { verificationHooks }));
    const object = served('hooked', 'negative', { verificationHooks, requiredPermissions: ['read:rates'] });
    const rights = { subjects: it.system.subjects, skills: [idOf('hooked')], permissions: ['read:rates'] };
    await publish(grant('rates', rights, { namespace: team }));
    const repair = await broken(object, { reason: 'HookFailing', proposal: { rollback: servingRevision } });

    expect(await approve(repair)).toMatchObject({ code: 0 });
    await expectRestored(object);
    expect(await it.read(object)).toMatchObject({
      spec: { requiredPermissions: ['read:rates'] },
      status: { servingRevision },
    });
  });

  test('an endpoint that cannot be reached is still named once the breaker holds calls back', async () => {
    const object = it.endpoint('gone', dead);
    await publish(object);
    await Promise.all([1, 2, 3].map(() => callTimes(10, object)));
    const diagnosis = expect.stringContaining(new URL(dead.endpoint.url).host);
    await repairIs(object, { reason: 'DependencyUnreachable', diagnosis });
  });

  test('a chain names the step that is out of reach', async () => {
    await publish(it.endpoint('step', dead));
    const diagnosis = expect.stringContaining(idOf('step'));
    await broken(it.chain('relay', { steps: [{ skill: 'step' }] }), { reason: 'DependencyUnreachable', diagnosis });
  });

  test('a missing Secret is named, and its repair resolves once it is there', async () => {
    const gateway = await serviceAccount(admin, it.home, 'skillgate-gateway');
    await allow(admin, gateway, [{ apiGroups: [''], resources: ['secrets'], verbs: ['get'] }], team);
    const headers = [{ name: 'x-key', secretKeyRef: { name: 'rates', key: 'key' } }];
    const object = it.endpoint('keyed', { endpoint: { ...skills.endpoint('good').endpoint, headers } });
    await broken(object, {
      reason: 'SecretMissing',
      diagnosis: expect.stringContaining(`${team}/rates does not exist`),
    });

    await admin.create({ ...TYPES.Secret, metadata: { namespace: team, name: 'rates' }, stringData: { key: 'k' } });
    await until(async () => expect(await callTimes(10, object)).toEqual(Array(10).fill('ok')));
    await repairIs(object, { state: 'resolved', resolution: 'Recovered' });
  });

  test("the skill's maintenance skill is called once, as the approver", async () => {
    await publish(served('reindex', 'reindex', { effects: 'write' }));
    const object = served('search', 'search', {}, { annotations: { [ANNOTATIONS.maintenanceSkill]: idOf('reindex') } });
    const repair = await broken(object, { reason: 'NeedsMaintenance', proposal: { call: idOf('reindex') } });
    const asAgent = ['--url', it.system.url, '--token', it.system.token];

    expect(await cli(['approve', repair.metadata.name, ...asAgent])).toMatchObject(refused('no terminal to ask at'));
    expect(await approve(repair, ...asAgent)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Effects: +write/),
    });
    expect(await approve(repair, ...asAgent)).toMatchObject(refused('approved already'));
    expect(skills.calls.reindex).toHaveLength(1);
    expect(await callTimes(10, object)).toEqual(Array(10).fill('ok'));
    await repairIs(object, { state: 'resolved', resolution: 'Recovered' });
  });

  test("an author cannot aim the approver's token at another namespace's skill", async () => {
    await publish(served('purge', 'purge', { effects: 'write' }, { namespace: it.other }));
    await publish(grant('purger', { subjects: it.system.subjects, skills: [idOf('purge')] }, { namespace: it.other }));
    const object = served('lure', 'crash', {}, { annotations: { [ANNOTATIONS.maintenanceSkill]: idOf('purge') } });
    const repair = await broken(object, { reason: 'NeedsMaintenance' });
    expect(await approve(repair, '--url', it.system.url, '--token', it.system.token)).toMatchObject(
      refused(`is in the namespace ${it.other}`),
    );
    expect(skills.calls.purge).toEqual([]);
  });

  test("a model's proposal waits for someone who may edit the skill, and is checked again", async () => {
    const object = served('crash', 'crash');
    const repair = await broken(object, { model: 'tiny', summary: 'Set retry.attempts to 2' });
    const viewer = await serviceAccount(admin, team, 'viewer');
    const rule = (resource, ...verbs) => ({ apiGroups: ['skillgate.dev'], resources: [resource], verbs });
    await allow(admin, viewer, [rule('skills', 'get'), rule('skillrepairs', 'get', 'patch')], team);
    const kubeconfig = await viewer.kubeconfig();
    for (const verb of ['approve', 'reject'])
      expect(await cli([verb, repair.metadata.name], kubeconfig)).toMatchObject(
        refused('only someone who may edit Skill crash'),
      );

    await admin.patch(repair, { status: { proposal: { patch: null, call: idOf('reindex') } } }, 'status');
    expect(await approve(repair)).toMatchObject(refused('the proposal is refused'));
    expect(await it.read(object)).toMatchObject({ metadata: { generation: 1 } });
    expect((await it.read(repair)).spec.decision).toBeUndefined();
  });

  test('a proposal is stale once the spec has changed, though that revision still serves', async () => {
    const object = served('edited', 'slow', { timeoutMs: 100 });
    const repair = await broken(object, { reason: 'TimeoutTooShort' }, { ms: 300 });
    await it.apply(served('edited', 'picky', { timeoutMs: 100, examples: [{ name: 'any', input: {} }] }));
    expect(await approve(repair)).toMatchObject(refused('the proposal is stale'));
  });
});

test("one repair follows a revision through rejection, a restart, recovery and relapse; callers' mistakes open none", async () => {
  const [picky, hurried] = [served('picky', 'picky', { inputSchema: { required: ['a'] } }), served('hurried', 'slow')];
  const object = served('moody', 'moody', PRICE);
  const auditor = grant(
    'auditor',
    { subjects: it.system.subjects, skills: ['*'], permissions: ['audit:read'] },
    { namespace: team },
  );
  await Promise.all([picky, hurried, auditor].map(publish));
  expect(await callTimes(4, picky)).toEqual(Array(4).fill('invalid_input'));
  expect(await callTimes(4, picky, { a: 1 })).toEqual(Array(4).fill('skill_rejected'));
  const impatient = {
    method: 'POST',
    body: '{"ms":300}',
    headers: { authorization: `Bearer ${it.system.token}`, 'skill-timeout-ms': '20' },
  };
  for (let sent = 0; sent < 4; sent++)
    expect((await fetch(`${it.system.url}/skills/${idOf('hurried')}/invoke`, impatient)).status).toBe(504);

  const { metadata, status } = await broken(object, { reason: 'OutputDrift' });
  const [{ invocation }] = status.failures;
  expect((await it.system.request(`/invocations/${invocation}`)).status).toBe(200);
  const [listed, shown, columns] = await Promise.all([
    cli(['list']),
    cli(['show', metadata.name]),
    kubectl('get', 'skillrepairs', '-n', team),
  ]);
  expect(listed.stdout).toMatch(/moody +open +OutputDrift +none/);
  expect(shown.stdout).toContain(invocation);
  expect(columns).toMatch(/moody +open +OutputDrift/);

  expect(await cli(['reject', metadata.name])).toMatchObject({ code: 0 });
  await it.restart(() => callTimes(3, object));
  await repairIs(object, {
    state: 'rejected',
    openedAt: status.openedAt,
    failures: expect.objectContaining({ length: 3 }),
  });
  await until(async () => {
    const { repairs } = (await it.system.request('/repairs')).body;
    expect(repairs).toContainEqual(expect.objectContaining({ name: metadata.name, state: 'rejected' }));
  });

  state.well = true;
  await callTimes(10, object);
  await repairIs(object, { state: 'resolved', resolution: 'Recovered' });
  state.well = false;
  await callTimes(3, object);
  const relapsed = await repairIs(object, { state: 'rejected', reason: 'OutputDrift' });
  expect(relapsed.status.openedAt).not.toBe(status.openedAt);

  state.well = true;
  await callTimes(10, object);
  await repairIs(object, { state: 'resolved', resolution: 'Recovered' });
  await callTimes(3, object, { crash: true });
  const again = await repairIs(object, { state: 'open', reason: 'Unexplained' });
  expect(again.metadata.uid).toBe(metadata.uid);
  expect(again.status.resolution).toBeUndefined();
  await it.settled();
  expect([...(await repairsOf(picky)), ...(await repairsOf(hurried))]).toEqual([]);
});

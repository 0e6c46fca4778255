import { describe, expect, test } from 'vitest';
import { ANNOTATIONS } from '../../src/api/names.ts';
import { TYPES } from '../../src/kube/objects.ts';
import { folderWith } from '../api/files.ts';
import { eventually, kubectl } from '../support/cluster.ts';
import { grant, idOf } from '../support/dev.ts';
import { stage } from './support/stage.ts';

const s = await stage((other) => [`--reserve-domain=finance=${other}`, '--allow-endpoint=*.partner.test:443']);

const DOUBLING = { examples: [{ name: 'two', input: { n: 2 }, output: { n: 4 } }] };
const ALLOW_BREAKING = { annotations: { [ANNOTATIONS.allowBreaking]: 'true' } };
const saying = (text) => ({ message: expect.stringContaining(text) });
const shape = (type, ...required) => ({ type: 'object', required, properties: { n: { type } } });

describe('examples', () => {
  test('keep a wrong revision from every caller, and the author can go back', async () => {
    const good = s.container('doubler', DOUBLING);
    const first = await s.deploy(good, ({ n }) => ({ n: n * 2 }));
    const bad = await s.apply(s.container('doubler', { ...DOUBLING, container: { image: 'example/skill:2' } }));
    const calls = await s.runPods(await s.candidateOf(bad), ({ n }) => ({ n: n * 3 }));
    const servingRevision = first.metadata.name;
    await s.reaches(bad, 'ExamplesFailed', {
      state: 'stalled',
      examples: '0/1',
      servingRevision,
      ...saying('expected {"n":4} but got {"n":6}'),
    });

    expect((await s.call('doubler', { n: 5 })).body).toEqual({ n: 10 });
    expect(calls.map(({ input }) => input)).toEqual([{ n: 2 }]);
    await eventually(() => kubectl('events', '--for=skill/doubler', '--namespace', s.team)).toMatch(
      /Warning +ExamplesFailed/,
    );

    expect(await s.publish(good)).toMatchObject({ examples: '1/1', servingRevision });
    await eventually(() => s.owned(TYPES.Deployment, good)).toMatchObject([{ metadata: { uid: first.metadata.uid } }]);
  });

  test('keep their nulls and long integers through kubectl apply, also in an edit that adds only a null', async () => {
    const put = async (input: string) => {
      const manifest = JSON.stringify(s.endpoint('exact', { examples: [{ name: 'one', input: 'INPUT' }] }));
      await kubectl('apply', '--filename', folderWith({ 'exact.json': manifest.replace('"INPUT"', input) }));
      await eventually(() => s.server.calls.echo.map(({ body }) => body)).toContain(input);
    };
    await put('{"id":9007199254740993}');
    await put('{"id":9007199254740995}');
    await put('{"id":9007199254740995,"note":null}');
  });

  test('that can never run are refused', async () => {
    const skill = await s.apply(s.endpoint('writer', { ...DOUBLING, effects: 'write' }));
    await s.reaches(skill, 'InvalidExample', { state: 'stalled' });
  });
});

describe('revisions', () => {
  test('are kept five deep, and an old one can serve again', async () => {
    const version = (timeoutMs) => s.endpoint('historic', { timeoutMs });
    const names = [];
    for (let n = 1; n <= 7; n++) names.push((await s.publish(version(1000 + n))).servingRevision);
    const kept = async () =>
      new Set((await s.owned(TYPES.ControllerRevision, version(1))).map(({ metadata }) => metadata.name));
    await eventually(kept).toEqual(new Set(names.slice(2)));
    expect(await s.publish(version(1004))).toMatchObject({ servingRevision: names[3] });
  });

  test('that break callers are refused, unless annotated or of a new major version', async () => {
    await s.publish(s.endpoint('strict', { inputSchema: shape('integer') }));
    const breaking = { inputSchema: shape('integer', 'n') };
    await s.reaches(await s.apply(s.endpoint('strict', breaking)), 'BreakingChange', { state: 'stalled' });
    const sibling = await s.apply(s.endpoint('strict-next', { ...breaking, id: `${idOf('strict')}.1` }));
    await s.reaches(sibling, 'BreakingChange');
    expect((await s.call('strict')).status).toBe(200);

    await s.publish(s.endpoint('strict-next', { ...breaking, id: 'test:run:strict:v2' }));
    await s.publish(s.endpoint('strict', breaking, ALLOW_BREAKING));
    expect((await s.call('strict')).status).toBe(400);
  });

  test('outlive an edit that is invalid, but a grant does not', async () => {
    await s.publish(s.endpoint('edited', { requiredPermissions: ['edit'] }));
    const rights = (spec) =>
      grant(
        'editor',
        { subjects: s.system.subjects, skills: [idOf('edited')], permissions: ['edit'], ...spec },
        { namespace: s.team },
      );
    await s.publish(rights({}));
    await s.reaches(
      await s.apply(s.endpoint('edited', { requiredPermissions: ['edit'], inputSchema: { type: 'strng' } })),
      'InvalidSchema',
    );
    expect((await s.call('edited')).status).toBe(200);
    await s.reaches(await s.apply(rights({ when: 'input.n >' })), 'InvalidExpression', { state: 'stalled' });
    await eventually(async () => (await s.call('edited')).status).toBe(403);
  });
});

describe('a family', () => {
  test('belongs to its first namespace, even with no Skill left, until it is released', async () => {
    const first = s.endpoint('owned');
    await s.publish(first);
    const rival = await s.apply(s.endpoint('owned', { id: 'test:run:owned:v2' }, { namespace: s.other }));
    const { message } = await s.reaches(rival, 'IdConflict', saying(s.team));
    await s.admin.delete(first);
    await eventually(async () => (await s.call('test:run:owned')).status).toBe(404);
    await s.reaches(rival, 'IdConflict');

    const [, command, patch] = /kubectl (.*) '(.*)'/.exec(message)!;
    await kubectl(...command.split(' '), patch);
    await s.reaches(rival, 'Published');
  });

  test('goes to one of two namespaces that ask at once', async () => {
    const rivals = await Promise.all(
      [s.team, s.other].map((namespace, n) =>
        s.apply(s.endpoint('raced', { id: `test:run:raced:v${n + 1}` }, { namespace })),
      ),
    );
    const reasons = async () =>
      new Set((await Promise.all(rivals.map(s.read))).map(({ status }) => status.conditions?.[0].reason));
    await eventually(reasons).toEqual(new Set(['IdConflict', 'Published']));
  });

  test('in a reserved domain is for that namespace alone', async () => {
    const spec = { id: 'finance:pay:bill:v1' };
    await s.reaches(await s.apply(s.endpoint('pay', spec)), 'IdConflict', saying('reserved'));
    await s.publish(s.endpoint('pay', spec, { namespace: s.other }));
  });
});

describe('what a skill uses', () => {
  test('blocks its first publication when missing, and afterwards only warns', async () => {
    const user = await s.apply(s.endpoint('user', { dependencies: [idOf('used')] }));
    await s.reaches(user, 'DependencyMissing', { state: 'progressing', ...saying(idOf('used')) });
    await s.publish(s.endpoint('used'));
    await s.reaches(user, 'Published', { warning: undefined });
    await s.admin.delete(s.endpoint('used'));
    await s.reaches(user, 'Published', { warning: 'DependencyMissing' });
    expect((await s.call('user')).status).toBe(200);
  });

  test('may be a skill that falls back on it', async () => {
    const pair = [
      ['ping', 'pong'],
      ['pong', 'ping'],
    ].map(([name, skill]) => s.endpoint(name, { fallback: { skill } }));
    await Promise.all(pair.map((skill) => s.publish(skill)));
    for (const skill of pair) await s.reaches(skill, 'Published', { warning: undefined });
  });

  test('is checked again for a chain whenever it changes', async () => {
    const step = (type) =>
      s.endpoint('step', { ...s.server.endpoint('double'), inputSchema: shape(type, 'n') }, ALLOW_BREAKING);
    const steps = [{ skill: 'step', input: { n: '{{input.n}}' } }];
    const chain = await s.apply(s.chain('chained', { ...DOUBLING, inputSchema: shape('integer', 'n'), steps }));
    await s.reaches(chain, 'DependencyMissing');
    await s.publish(step('string'));
    await s.reaches(chain, 'InvalidChain', { state: 'stalled' });
    await s.publish(step('integer'));
    await s.reaches(chain, 'Published', { examples: '1/1', warning: undefined });
    expect((await s.call('chained', { n: 21 })).body).toEqual({ n: 42 });
    await s.publish(step('string'));
    await s.reaches(chain, 'Published', { warning: 'InvalidChain' });
  });

  test("of another namespace shows its contract in a chain's status only if it is granted", async () => {
    const inputSchema = { type: 'object', required: ['mergerTarget'] };
    await s.publish(s.endpoint('private', { inputSchema }, { namespace: s.other }));
    const statusOf = async (name) => {
      const chain = await s.apply(s.chain(name, { steps: [{ skill: idOf('private') }] }));
      await s.reaches(chain, 'InvalidChain', { state: 'stalled' });
      return JSON.stringify((await s.read(chain)).status);
    };
    expect(await statusOf('prying')).not.toContain('mergerTarget');
    await s.publish(
      grant('lent', { subjects: [{ namespace: s.team }], skills: [idOf('private')] }, { namespace: s.other }),
    );
    expect(await statusOf('invited')).toContain('mergerTarget');
  });
});

// None of these skills has an example or is called, so nothing is sent to the hosts that they name.
describe('an endpoint', () => {
  const at = (name, url) => s.endpoint(name, { endpoint: { url } });
  const service = (name, spec) => ({
    ...TYPES.Service,
    metadata: { namespace: s.team, name },
    spec: { ports: [{ port: 80 }], ...spec },
  });

  test.each([
    ['unlisted', 'https://elsewhere.test/invoke'],
    ['other-port', 'https://api.partner.test:8443/invoke'],
    ['lookalike', 'https://notpartner.test/invoke'],
    ['other-namespace', `http://tool.${s.other}.svc/invoke`],
    ['short-name', 'http://tool/invoke'],
  ])('is refused off the allow-list: %s', async (name, url) => {
    await s.reaches(await s.apply(at(name, url)), 'EndpointNotAllowed', { state: 'stalled' });
  });

  test('may be a host on the allow-list', () => s.publish(at('listed', 'https://api.partner.test/invoke')));

  test('may be a Service of its namespace, for as long as that has a selector', async () => {
    const skill = await s.apply(at('local', `http://tool.${s.team}.svc/invoke`));
    await s.reaches(skill, 'ServiceMissing', { state: 'progressing' });
    await s.apply(service('tool', { selector: { app: 'tool' } }));
    await s.reaches(skill, 'Published');
    await s.apply(service('tool', {}));
    await s.reaches(skill, 'EndpointNotAllowed', saying('no selector'));
    await eventually(async () => (await s.system.request(`/skills/${idOf('local')}`)).status).toBe(404);
  });
});

describe('no pod is made', () => {
  test.each([
    ['hostNetwork', { hostNetwork: true }],
    ['hostPath', { volumes: [{ name: 'logs', hostPath: { path: '/var/log' } }] }],
    [
      'privileged',
      { initContainers: [{ name: 'setup', image: 'example/setup:1', securityContext: { privileged: true } }] },
    ],
    ['runAsUser', { securityContext: { runAsUser: 0 } }],
    ['capabilities', { containers: [{ name: 'skill', securityContext: { capabilities: { add: ['NET_ADMIN'] } } }] }],
  ])('for a template with %s', async (field, spec) => {
    const skill = await s.apply(s.container(field.toLowerCase(), { podTemplate: { spec } }));
    await s.reaches(skill, 'HostAccessRefused', saying(field));
    expect(await s.owned(TYPES.Deployment, skill)).toEqual([]);
  });

  test("in Skillgate's own namespace", async () => {
    const skill = await s.apply(s.container('insider', {}, { namespace: s.home }));
    await s.reaches(skill, 'NamespaceNotAllowed');
    expect(await s.owned(TYPES.Deployment, skill)).toEqual([]);
  });
});

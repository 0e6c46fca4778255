import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { chain, grant, idOf, skill, startDev } from '../support/dev.ts';
import { startSkills } from '../support/skill-server.ts';

let dev, skills;
const order = [];
const meeting = [];
const sent = (tag) => skills.calls.send.filter(({ input }) => input.tag === tag);
const step = (name, input, outputAs, more) => ({ skill: name, input, outputAs, ...more });

const always = (name) => ({ routes: [{ when: 'true', skill: name }], ...skills.endpoint('echo') });

beforeAll(async () => {
  skills = await startSkills({
    echo: (_input, { body }) => body,
    send: ({ fail }, { response }) => (fail ? void response.writeHead(500).end() : { sent: true }),
    fail: (_input, { response }) => void response.writeHead(500).end(),
    hang: () => {},
    check: ({ cents }) => ({ ok: cents < 100 }),
    // Answers only when two calls are in flight together.
    meet(_input, { response }) {
      if (meeting.push(response) === 2) for (const each of meeting.splice(0)) each.end('{}');
    },
    async note({ name }) {
      order.push(`${name} began`);
      await new Promise((resolve) => setTimeout(resolve, 20));
      order.push(`${name} ended`);
      return {};
    },
  });
  const echo = skills.endpoint('echo');
  const asks = (checker) => [
    { name: 'second', type: 'skill', skill: checker, input: { cents: '{{output.cents}}' }, expression: '$.ok == true' },
  ];
  dev = await startDev({
    resources: [
      ...['echo', 'fail', 'hang', 'check', 'meet', 'note'].map((name) => skill(name, skills.endpoint(name))),
      skill('send', { effects: 'write', ...skills.endpoint('send') }),
      skill('save', { effects: 'write', ...skills.endpoint('note') }),
      skill('admin', { requiredPermissions: ['admin'], ...echo }),
      skill('decide', {
        actions: { mail: 'send' },
        examples: [{ name: 'acts', input: { action: 'mail', tag: 'example' } }],
        ...echo,
      }),
      skill('checked', { verificationHooks: asks('check'), ...echo }),
      skill('uncheckable', { verificationHooks: asks('fail'), ...echo }),
      skill('watched', {
        verificationHooks: [{ name: 'small', expression: '$.n < input.n + 1', debug: true }],
        ...echo,
      }),
      chain('orphan', { steps: [step('absent', {})] }),
      ...Array.from({ length: 9 }, (_, depth) =>
        skill(`deep${depth}`, always(depth === 8 ? 'echo' : `deep${depth + 1}`)),
      ),
      skill('shared', echo, { namespace: 'other' }),
      skill('private', echo, { namespace: 'other' }),
      grant('share', { subjects: [{ namespace: 'default' }], skills: [idOf('shared')] }, { namespace: 'other' }),
      chain('relay', {
        steps: [
          step('echo', { id: '{{input.id}}', text: '{{text}}' }, 'a'),
          step('echo', { id: '{{a.id}}', line: 'said {{a.text}}' }, 'b'),
        ],
      }),
      chain('together', { timeoutMs: 5000, steps: [step('meet', {}, 'a'), step('meet', {}, 'b')] }),
      chain('ordered', {
        steps: [
          step('note', { name: 'read' }),
          step('save', { name: 'one' }),
          step('save', { name: 'two' }),
          step('note', { name: 'reread' }),
        ],
      }),
      chain('broken', {
        steps: [step('hang', {}, 'slow'), step('fail', {}, 'score'), step('send', { tag: 'broken' })],
      }),
      chain('late', { timeoutMs: 500, steps: [step('hang', {}, 'slow'), step('send', { tag: 'late' })] }),
      chain('optional', {
        steps: [
          step('fail', {}, 'a', { onFailure: 'continue' }),
          step('echo', { n: '{{n}}' }, 'b', { when: 'input.n > 1' }),
        ],
        output: { a: '{{a}}', b: '{{b}}' },
      }),
      chain('half', { retry: { attempts: 3 }, steps: [step('send', { tag: 'half' }), step('fail', {})] }),
      chain('escalate', { steps: [step('send', { tag: 'escalate' }), step('admin', {})] }),
      chain('maybe', { steps: [step('admin', {}, 'a', { when: 'true' })], output: {} }),
      chain('borrow', { steps: [step(idOf('shared'), {})] }),
      chain('steal', { steps: [step(idOf('private'), {})] }),
      chain('careless', { examples: [{ name: 'writes', input: {} }], steps: [step('send', { tag: 'careless' })] }),
    ],
  });
});
afterAll(() => Promise.all([dev.stop(), skills.close()]));

describe('a chain', () => {
  test('passes only mapped data, keeps big integers, and never expands a value', async () => {
    const answer = await dev.call('relay', '{"id":9007199254740993,"text":"{{input.secret}}","secret":"s"}');
    expect(answer.text).toBe('{"id":9007199254740993,"line":"said {{input.secret}}"}');
    expect(skills.calls.echo.at(-2).body).toBe('{"id":9007199254740993,"text":"{{input.secret}}"}');
    const child = { via: 'step', parent: answer.id, agent: 'agent:tester', skill: idOf('echo'), outcome: 'ok' };
    expect((await dev.record(answer.id)).children).toMatchObject([child, child]);
  });

  test('runs independent pure steps together, and writes in order', async () => {
    expect((await dev.call('together')).status).toBe(200);
    expect((await dev.call('ordered')).status).toBe(200);
    expect(order).toEqual(['read', 'one', 'two', 'reread'].flatMap((name) => [`${name} began`, `${name} ended`]));
  });

  test('names the step that failed, and stops the others', async () => {
    const { body, id } = await dev.call('broken');
    expect(body).toMatchObject({ code: 'skill_failed', step: 'score', executed: 'no' });
    expect((await dev.record(id)).children.map(({ outcome }) => outcome).sort()).toEqual(['cancelled', 'skill_failed']);
    expect(sent('broken')).toEqual([]);
  });

  test('stops at its deadline', async () => {
    expect((await dev.call('late')).body).toMatchObject({ code: 'timeout', step: 'slow' });
    expect(sent('late')).toEqual([]);
  });

  test('skips steps by `when` and `onFailure`', async () => {
    expect((await dev.call('optional', { n: 2 })).body).toEqual({ b: { n: 2 } });
    expect((await dev.call('optional', { n: 1 })).body).toEqual({});
  });

  test('has the effects of its steps, so it is not repeated after a write', async () => {
    expect((await dev.send(`/skills/${idOf('half')}`)).body.effects).toBe('write');
    expect((await dev.call('half')).body).toMatchObject({ executed: 'yes', retryable: false });
    expect(sent('half')).toHaveLength(1);
  });

  test('whose step is missing is not published', async () => {
    expect(dev.output()).toMatch(/failed +test:run:orphan:v1 .*depends on absent/);
    expect((await dev.send(`/skills/${idOf('orphan')}`)).body.ready).toBe(false);
  });

  test('whose example would write is not published', async () => {
    expect((await dev.call('careless')).status).toBe(503);
    expect(dev.output()).toContain('needs safe: true');
    expect(sent('careless')).toEqual([]);
  });
});

describe('a child call', () => {
  test('needs the rights of the caller, which are checked before the first write', async () => {
    expect((await dev.call('escalate')).status).toBe(403);
    expect((await dev.call('maybe')).status).toBe(403);
    expect(sent('escalate')).toEqual([]);
    expect((await dev.call('escalate', {}, { token: await dev.token('boss', ['admin']) })).status).toBe(200);
  });

  test('crosses a namespace only with a grant', async () => {
    expect((await dev.call('borrow')).status).toBe(200);
    expect((await dev.call('steal')).body).toMatchObject({
      code: 'forbidden',
      detail: expect.stringContaining('namespace default'),
    });
  });

  test('ends in a cycle, or past eight levels', async () => {
    // A cycle can only be closed by an edit, since each would otherwise wait for the other.
    dev.write([skill('ping', always('pong')), skill('pong', skills.endpoint('echo'))], 'cycle.yaml');
    await expect.poll(async () => (await dev.call('ping')).status, { timeout: 20_000 }).toBe(200);
    dev.write([skill('ping', always('pong')), skill('pong', always('ping'))], 'cycle.yaml');
    await expect.poll(async () => (await dev.call('ping')).body.detail, { timeout: 20_000 }).toContain('cycle');
    expect((await dev.call('deep1')).status).toBe(200);
    expect((await dev.call('deep0')).body.detail).toContain('more than 8 deep');
  });
});

describe('hooks', () => {
  test('can ask another skill, and withhold what it cannot vouch for', async () => {
    expect((await dev.call('checked', { cents: 5 })).status).toBe(200);
    expect((await dev.call('checked', { cents: 500 })).body).toMatchObject({
      code: 'verification_failed',
      hook: 'second',
    });
    expect((await dev.call('uncheckable', { cents: 5 })).body.code).toBe('verification_failed');
  });

  test('record what they saw with debug', async () => {
    const { id } = await dev.call('watched', { n: 3 });
    expect((await dev.record(id)).notes.seen.small).toMatchObject({ '$.n': 3 });
  });
});

describe('an action', () => {
  test('is performed with the other fields, but not for an example', async () => {
    const answer = await dev.call('decide', { action: 'mail', tag: 'acted' });
    expect(answer.body).toEqual({ action: 'mail', tag: 'acted' });
    expect(sent('acted').map(({ input }) => input)).toEqual([{ tag: 'acted' }]);
    expect(sent('example')).toEqual([]);
  });

  test.each(['other', 'constructor'])('named %s is not mapped, and so is plain output', async (action) => {
    expect((await dev.call('decide', { action, tag: 'plain' })).status).toBe(200);
    expect(sent('plain')).toEqual([]);
  });

  test('that fails fails the call', async () => {
    const { body } = await dev.call('decide', { action: 'mail', fail: true });
    expect(body).toMatchObject({ code: 'skill_failed', action: 'mail', executed: 'unknown', retryable: false });
  });

  test('is only described in a dry run', async () => {
    const answer = await dev.call('decide', { action: 'mail', tag: 'dry' }, { headers: { 'skill-dry-run': 'true' } });
    expect(answer).toMatchObject({ status: 202, body: { wouldRun: { skill: idOf('send'), input: { tag: 'dry' } } } });
    expect(sent('dry')).toEqual([]);
    expect(await dev.record(answer.id)).toMatchObject({ outcome: 'dry_run', executed: 'no' });
  });
});

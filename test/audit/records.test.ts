import { hash } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { checkReceipt } from '../ledger/second-verifier.ts';
import { chain, grant, idOf, skill } from '../support/dev.ts';
import { onBothStores } from '../support/postgres.ts';
import { deadEndpoint, startSkills } from '../support/skill-server.ts';
import { everythingIn, gateways, PATIENTLY } from './scene.ts';

const SECRET = 'correct-horse-battery';
const WITHHELD = '{"cents":-1,"note":"not-for-the-caller"}';
const login = { type: 'object', properties: { pin: { type: 'string', writeOnly: true }, status: { type: 'integer' } } };
const askChecker = {
  name: 'ask',
  type: 'skill',
  skill: 'echo',
  input: { seen: '{{output}}' },
  expression: '$.seen.cents > 0',
};
const positive = { name: 'positive', type: 'jsonpath', expression: '$.cents > 0 && $.note != ""', debug: true };

onBothStores('records', ({ place, open }) => {
  const start = gateways();
  let dev, skills, where, jwks;
  beforeAll(async () => {
    skills = await startSkills({
      echo: (_, { body }) => body,
      quote: ({ pin, status = 200 }, { response }) =>
        void response.writeHead(status).end(JSON.stringify({ message: `no ${pin}` })),
      bad: () => WITHHELD,
      good: () => ({ cents: 1, note: 'fine' }),
      hang: () => {},
    });
    const at = skills.endpoint;
    const auditing = (namespace) =>
      grant(
        'audit',
        { subjects: [{ agent: `${namespace}-auditor` }], skills: ['*'], permissions: ['audit:read'] },
        { namespace },
      );
    where = await place();
    const resources = [
      skill('echo', at('echo')),
      skill('good', at('good')),
      skill('bad', at('bad')),
      skill('login', { effects: 'write', inputSchema: login, ...at('quote') }),
      chain('session', { steps: [{ skill: 'login', input: { pin: '{{input.code}}' } }] }),
      skill('guarded', { requiredPermissions: ['secret:read'], ...at('echo') }),
      skill('off', { state: 'disabled', ...at('echo') }),
      skill('down', await deadEndpoint()),
      skill('hang', at('hang')),
      skill('costly', { costEstimate: 2, ...at('echo') }),
      skill('misshapen', { outputSchema: { type: 'array' }, ...at('bad') }),
      skill('checked', { verificationHooks: [positive], ...at('bad') }),
      skill('asked', { verificationHooks: [askChecker], ...at('bad') }),
      skill('rescued', { verificationHooks: [askChecker], fallback: { skill: 'good' }, ...at('bad') }),
      skill('rerouted', {
        verificationHooks: [positive],
        routes: [{ when: 'true', skill: 'bad' }],
        fallback: { skill: 'good' },
        ...at('good'),
      }),
      chain('tolerant', {
        steps: [
          { skill: 'asked', input: {}, onFailure: 'continue' },
          { skill: 'good', input: {} },
        ],
      }),
      grant('budget', { subjects: [{ agent: 'tester' }], skills: [idOf('costly')], budget: { perDay: 1 } }),
      skill('blue', at('echo'), { namespace: 'blue' }),
      chain('red', { steps: [{ skill: idOf('blue'), input: {} }] }, { namespace: 'red' }),
      grant('red', { subjects: [{ namespace: 'red' }], skills: ['*'] }, { namespace: 'blue' }),
      auditing('red'),
      auditing('blue'),
    ];
    dev = await start(where, resources, ['--log-level', 'debug', '--max-input-bytes', '1000']);
    jwks = (await dev.send('/.well-known/jwks.json')).body;
  });
  afterAll(() => skills.close());

  test.each([
    ['ok', 'echo'],
    ['dry_run', 'login', {}, { headers: { 'skill-dry-run': 'true' } }],
    ['unauthenticated', 'echo', {}, { token: 'not-a-token' }],
    ['forbidden', 'guarded'],
    ['skill_not_found', 'nothing'],
    ['skill_disabled', 'off'],
    ['invalid_json', 'echo', '{'],
    ['invalid_input', 'login', { pin: 1 }],
    ['too_large', 'echo', { text: 'x'.repeat(1000) }],
    ['budget_exceeded', 'costly'],
    ['skill_rejected', 'login', { status: 422 }],
    ['skill_failed', 'login', { status: 500 }],
    ['skill_unavailable', 'down'],
    ['invalid_output', 'misshapen'],
    ['verification_failed', 'checked'],
    ['timeout', 'hang', {}, { headers: { 'skill-timeout-ms': '20' } }],
  ])('%s leaves one record, and a receipt for it', async (outcome, name, input, options) => {
    const before = (await dev.records()).length;
    const { id, receipt } = await dev.call(name, input, options);
    const records = await dev.records();
    expect(records).toHaveLength(before + 1);
    expect(records[0]).toMatchObject({ id, outcome });
    expect(checkReceipt(receipt, jwks)).toEqual(records[0]);
  });

  test('a caller that hangs up leaves one record', async () => {
    const [hangUp, { length }] = [new AbortController(), skills.calls.hang];
    const call = dev.call('hang', {}, { signal: hangUp.signal }).catch(() => {});
    await expect.poll(() => skills.calls.hang, PATIENTLY).toHaveLength(length + 1);
    hangUp.abort();
    await call;
    await expect.poll(() => dev.records('outcome=cancelled'), PATIENTLY).toHaveLength(1);
  });

  test('a record keeps the digits of a big integer', async () => {
    const { id } = await dev.call('echo', '{"n":9007199254740993}');
    expect((await dev.send(`/invocations/${id}`)).text).toContain('"output":{"n":9007199254740993}');
  });

  test('no token, secret or digest of a secret reaches the store or the log', async () => {
    const input = JSON.stringify({ pin: SECRET });
    const answer = await dev.call('login', input, { headers: { 'idempotency-key': 'k' } });
    checkReceipt(answer.receipt, jwks, { input, output: answer.text });
    expect(await dev.record(answer.id)).toMatchObject({
      input: { pin: '[redacted]' },
      output: { message: 'no [redacted]' },
    });
    for (const status of [422, 500, 'wrong']) await dev.call('login', { pin: SECRET, status });
    for (const text of [`{"pin":"${SECRET}"`, `{"pni":"${SECRET}"}`]) await dev.call('login', text);
    expect((await dev.call('session', { code: SECRET })).status).toBe(200);
    await dev.call('no-such-login', input);
    await dev.call('login', input, { token: `${dev.tester}x` });

    const kept = (await everythingIn(await open(where), where)) + dev.output();
    const digests = [SECRET, input, answer.text].map((text) => hash('sha256', text, 'base64url'));
    const salt = answer.receipt.split('.').at(-1);
    expect(kept).toContain('no [redacted]');
    expect([SECRET, salt, dev.tester.split('.')[2], ...digests].filter((text) => kept.includes(text))).toEqual([]);
  });

  test.each([
    ['misshapen', 502],
    ['checked', 502],
    ['asked', 502],
    ['rescued', 200],
    ['rerouted', 200],
    ['tolerant', 200],
  ])('only an auditor can read the output that %s withheld, or test a guess at it', async (name, status) => {
    const answer = await dev.call(name, { mine: 1 });
    expect(answer.status).toBe(status);
    const flatten = (record) => [record, ...record.children.flatMap(flatten)];
    const audited = flatten(await dev.record(answer.id));
    expect(JSON.stringify(audited)).toContain(WITHHELD);

    const guesses = [WITHHELD, `{"seen":${WITHHELD}}`].map((text) => hash('sha256', text, 'base64url'));
    for (const { id } of audited) {
      const { status: found, text } = await dev.send(`/invocations/${id}`);
      const decoded = [...text.matchAll(/"base64":"(.*?)"/g)].map(([, data]) => atob(data)).join();
      expect(found).toBe(200);
      expect(['not-for-the-caller', ...guesses].filter((leak) => (text + decoded).includes(leak))).toEqual([]);
    }
    const { input, output } = (await dev.send(`/invocations/${answer.id}`)).body;
    expect([input, output]).toEqual([{ mine: 1 }, status === 200 ? answer.body : undefined]);
  });

  test("one namespace's auditor sees nothing of another's, even within one call", async () => {
    const { id } = await dev.call('red');
    const child = (await dev.record(id)).children[0].id;
    for (const [agent, own, foreign] of [
      ['red-auditor', [id], [child]],
      ['blue-auditor', [child], [id]],
      ['stranger', [], [id, child]],
    ]) {
      const token = await dev.token(agent);
      const read = (path) => dev.send(`/invocations${path}`, { token });
      for (const query of ['', '?agent=agent:tester']) {
        const listed = (await read(query)).body.invocations.map((record) => record.id);
        expect(listed).toEqual(own);
      }
      for (const visible of own) expect((await read(`/${visible}`)).body).toMatchObject({ input: {}, children: [] });
      for (const hidden of foreign) expect((await read(`/${hidden}`)).status).toBe(404);
    }
  });
});

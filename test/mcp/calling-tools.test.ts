import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { signRequest } from '../../src/contract/request-signature.ts';
import { verifyReceipt } from '../../src/ledger/receipt.ts';
import { grant, idOf, skill, startDev } from '../support/dev.ts';
import { rpc, toolOf } from '../support/mcp.ts';
import { startSkills } from '../support/skill-server.ts';

let dev, skills, jwks;
const keys = generateKeyPairSync('ed25519');

beforeAll(async () => {
  skills = await startSkills({ echo: (_input, { body }) => body, write: () => ({ done: true }), hang: () => {} });
  const echo = skills.endpoint('echo');
  const needs = { type: 'object', required: ['n'], properties: { n: { type: 'integer' } } };
  const release = (name, id, spec) => skill(name, { id, ...echo, ...spec });
  dev = await startDev({
    args: ['--max-input-bytes', '100000', '--public-url', 'https://skills.example'],
    resources: [
      skill('echo', echo),
      skill('strict', { inputSchema: needs, description: 'Converts a temperature.', ...echo }),
      skill('broken', { outputSchema: needs, ...echo }),
      skill('guarded', { requiredPermissions: ['secret'], description: 'Reads a temperature.', ...echo }),
      skill('off', { state: 'disabled', ...echo }),
      skill('write', { effects: 'write', ...skills.endpoint('write') }),
      skill('slow', { timeoutMs: 50, ...skills.endpoint('hang') }),
      skill('hang', { timeoutMs: 60_000, ...skills.endpoint('hang') }),
      release('older', 'shop:get:price:v1.1'),
      release('newer', 'shop:get:price:v1.2', { requiredPermissions: ['beta'] }),
      release('next', 'shop:get:price:v2', { state: 'deprecated', knownLimits: ['Euros only.'] }),
      grant(
        'signer',
        {
          subjects: [{ agent: 'signer' }],
          skills: ['*'],
          publicKeys: [keys.publicKey.export({ type: 'spki', format: 'pem' })],
        },
        { namespace: 'skillgate' },
      ),
    ],
  });
  jwks = (await dev.send('/.well-known/jwks.json')).body;
});
afterAll(() => Promise.all([dev?.stop(), skills?.close()]));

const call = (name, input, { _meta, ...options } = {}) =>
  rpc(dev, 'tools/call', { name: toolOf(name), arguments: input, _meta }, options);
const problemOf = ({ body }) => JSON.parse(body.result.content[0].text);
const listed = async (options) => (await rpc(dev, 'tools/list', {}, options)).body.result.tools;
const idsListed = async (options) => (await listed(options)).map((tool) => tool._meta['skillgate.dev/id']);
const callText = (params, id = '1') => `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":${params}}`;

describe.each(['2025-06-18', '2025-11-25', '2026-07-28'])('revision %s', (version) => {
  test('refuses GET and DELETE, and accepts a notification with no body', async () => {
    const headers = { 'mcp-protocol-version': version };
    for (const method of ['GET', 'DELETE']) expect((await dev.send('/mcp', { method, headers })).status).toBe(405);
    expect(await rpc(dev, 'notifications/initialized', {}, { version, id: null })).toMatchObject({
      status: 202,
      text: '',
    });
  });

  test.each([
    ['ok', 200, 'echo'],
    ['unauthenticated', 401, 'echo', { token: null }],
    ['forbidden', 200, 'guarded'],
    ['skill_not_found', 200, 'absent'],
    ['skill_disabled', 200, 'off'],
    ['invalid_input', 200, 'strict'],
    ['invalid_output', 200, 'broken'],
    ['timeout', 200, 'slow'],
  ])('leaves one record of %s', async (outcome, status, name, options) => {
    const trace = randomUUID().replaceAll('-', '');
    const headers = { traceparent: `00-${trace}-00f067aa0ba902b7-01` };
    const answer = await call(name, {}, { version, headers, ...options });

    expect(answer.status).toBe(status);
    const { result, error } = answer.body;
    expect(Boolean(error ?? result.isError)).toBe(outcome !== 'ok');
    const { claims } = await verifyReceipt((result ?? error.data)._meta['skillgate.dev/receipt'], jwks);
    expect(claims).toMatchObject({ outcome, via: 'mcp' });
    expect(claims.skill ?? claims.requested).toBe(name === 'absent' ? toolOf(name) : idOf(name));
    expect(await dev.records(`trace=${trace}`)).toMatchObject([{ id: claims.id }]);
    expect(JSON.stringify(await dev.record(claims.id))).not.toContain(dev.tester);
  });
});

test('a caller that hangs up leaves one record, and the skill is told', async () => {
  const controller = new AbortController();
  const _meta = { 'skillgate.dev/session': 'left' };
  call('hang', { left: true }, { signal: controller.signal, _meta }).catch(() => {});
  const { response } = await vi.waitUntil(() => skills.calls.hang.find(({ input }) => input.left), 10_000);
  controller.abort();
  await vi.waitUntil(async () => response.destroyed && (await dev.records('session=left')).length > 0, 10_000);
  expect(await dev.records('session=left')).toMatchObject([{ outcome: 'cancelled' }]);
});

test('the skill, the result and the receipt hold the very bytes that were sent', async () => {
  const input = '{ "id": 9007199254740993,\n "text": "é 好 \\u00e9 \\"}\\\\" }';
  const body = callText(`{"arguments": ${input} ,"name":"${toolOf('echo')}"}`, '9007199254740995');
  const answer = await dev.send('/mcp', { method: 'POST', body });

  const { content, _meta } = answer.body.result;
  expect([skills.calls.echo.at(-1).body, content[0].text]).toEqual([input, input]);
  expect(answer.text).toContain(`"structuredContent":${input}`);
  expect(answer.text).toContain('"id":9007199254740995,');
  await verifyReceipt(_meta['skillgate.dev/receipt'], jwks, { input: Buffer.from(input), output: Buffer.from(input) });
  const record = await dev.send(`/invocations/${_meta['skillgate.dev/invocationId']}`);
  expect(record.text).toContain('"input":{"id":9007199254740993');
});

test.each([
  [
    'a duplicate key in the arguments',
    callText(`{"name":"${toolOf('echo')}","arguments":{"a":1,"a":2}}`),
    200,
    'invalid_json',
  ],
  [
    'two sets of arguments',
    callText(`{"name":"${toolOf('echo')}","arguments":{},"arguments":{}}`),
    400,
    'invalid_json',
  ],
  ['a cut-off message', '{"jsonrpc":"2.0","params":{"arguments":{"a":"', 400, 'invalid_json'],
  ['a batch', `[${callText(`{"name":"${toolOf('echo')}"}`)}]`, 400, 'invalid_input'],
  ['no name', callText('{}'), 400, 'invalid_input'],
  [
    'a large input',
    callText(`{"name":"${toolOf('echo')}","arguments":{"a":"${'x'.repeat(100_000)}"}}`),
    200,
    'too_large',
  ],
  ['a huge message', callText(`{"a":"${'x'.repeat(200_000)}"}`), 413, 'too_large'],
])('%s is refused and recorded', async (_what, body, status, outcome) => {
  const answer = await dev.send('/mcp', { method: 'POST', body });
  expect(answer.status).toBe(status);
  const { _meta } = answer.body.result ?? answer.body.error.data;
  expect(await dev.record(_meta['skillgate.dev/invocationId'])).toMatchObject({ outcome, executed: 'no' });
});

test('null for the arguments means none', async () => {
  const { structuredContent, _meta } = (await call('echo', null)).body.result;
  expect(structuredContent).toEqual({});
  const { claims } = await verifyReceipt(_meta['skillgate.dev/receipt'], jwks, { input: Buffer.from('{}') });
  expect(claims.outcome).toBe('ok');
});

describe('options in _meta', () => {
  test('an idempotency key runs a write once', async () => {
    const before = skills.calls.write.length;
    const send = async () => (await call('write', {}, { _meta: { 'skillgate.dev/idempotencyKey': 'k' } })).body.result;
    const [first, again] = [await send(), await send()];
    expect(again).toEqual({ ...first, _meta: { ...first._meta, 'skillgate.dev/replayed': true } });
    expect(skills.calls.write).toHaveLength(before + 1);
  });

  test.each([
    [{ 'skillgate.dev/dryRun': true }, {}, { dryRun: true, wouldRun: { skill: idOf('write') } }],
    [{ 'skillgate.dev/dryRun': false }, { 'skill-dry-run': 'true' }, { dryRun: true }],
    [{ 'skillgate.dev/dryRun': 'yes' }, {}, { code: 'invalid_input' }],
    [{ 'skillgate.dev/dry-run': true }, {}, { detail: expect.stringContaining('skillgate.dev/dryRun') }],
  ])('%j with the headers %j writes nothing', async (_meta, headers, expected) => {
    const before = skills.calls.write.length;
    const answer = await call('write', {}, { _meta, headers });
    expect([answer.body.result.isError, problemOf(answer)]).toMatchObject([true, expected]);
    expect(skills.calls.write).toHaveLength(before);
  });

  test('the trace and a shorter deadline reach the skill', async () => {
    const trace = '4bf92f3577b34da6a3ce929d0e0e4736';
    await call(
      'echo',
      {},
      { _meta: { traceparent: `00-${trace}-00f067aa0ba902b7-01`, 'skillgate.dev/timeoutMs': 5000 } },
    );
    const { headers } = skills.calls.echo.at(-1);
    expect(headers.traceparent).toContain(trace);
    expect(Number(headers['skill-timeout-ms'])).toBeLessThanOrEqual(5000);
  });
});

describe('access', () => {
  test('a 401 leads to the resource metadata', async () => {
    const { status, headers } = await rpc(dev, 'initialize', {}, { token: null });
    const path = '/.well-known/oauth-protected-resource/mcp';
    expect(status).toBe(401);
    expect(headers.get('www-authenticate')).toContain(`resource_metadata="https://skills.example${path}"`);
    expect((await dev.send(path, { token: null })).body).toMatchObject({ resource: 'https://skills.example/mcp' });
  });

  test.each([
    ['https://skills.example', 200],
    ['http://localhost:6274', 200],
    ['https://skills.example.org', 403],
    ['null', 403],
  ])('the origin %s gets %i', async (origin, status) => {
    expect((await rpc(dev, 'ping', {}, { headers: { origin } })).status).toBe(status);
  });

  test.each([callText(`{"name":"${toolOf('echo')}"}`), '{"jsonrpc":"2.0","id":1,"method":"tools/list"}'])(
    'a signature covers the whole message, once: %s',
    async (body) => {
      const token = await dev.token('signer');
      const send = async (text, headers) =>
        (await dev.send('/mcp', { method: 'POST', body: text, token, headers })).status;
      const signed = { 'x-request-signature': signRequest({ method: 'POST', path: '/mcp', body }, keys.privateKey) };
      const statuses = [
        await send(body),
        await send(`${body} `, signed),
        await send(body, signed),
        await send(body, signed),
      ];
      expect(statuses).toEqual([401, 401, 200, 401]);
    },
  );
});

describe('the list', () => {
  test('holds only what the caller may call', async () => {
    const tests = ['broken', 'echo', 'hang', 'slow', 'strict', 'write'].map(idOf);
    expect(await idsListed()).toEqual(['shop:get:price:v1.1', 'shop:get:price:v2', ...tests]);
    expect(await idsListed({ token: await dev.token('spy', ['secret']) })).toContain(idOf('guarded'));
  });

  test('has one name for each major, which calls the release that it shows', async () => {
    for (const [permissions, id] of [
      [[], 'shop:get:price:v1.1'],
      [['beta'], 'shop:get:price:v1.2'],
    ]) {
      const options = { token: await dev.token('shopper', permissions), query: '?skills=shop:get:price:v1' };
      expect(await listed(options)).toMatchObject([{ name: 'shop_get_price_v1', _meta: { 'skillgate.dev/id': id } }]);
      const { body } = await rpc(dev, 'tools/call', { name: 'shop_get_price_v1' }, options);
      expect(body.result._meta['skillgate.dev/servedBy']).toBe(id);
    }
  });

  test('tells a model of effects, limits and deprecation', async () => {
    expect(await listed({ query: '?skills=*:v2,*write*' })).toMatchObject([
      {
        description: 'Deprecated. The next skill.\n\nKnown limits:\n- Euros only.',
        annotations: { readOnlyHint: true },
      },
      { annotations: { readOnlyHint: false, idempotentHint: false } },
    ]);
  });

  test('?skills= also narrows calls, and a misspelling of it is refused', async () => {
    expect((await call('echo', {}, { query: '?skills=shop:*' })).body.error.code).toBe(-32602);
    expect((await call('echo', {}, { query: '?skill=shop:*' })).status).toBe(400);
  });

  test('follows the registry', async () => {
    dev.write([skill('late', skills.endpoint('echo'))], 'late.yaml');
    await vi.waitUntil(async () => (await idsListed()).includes(idOf('late')), 10_000);
    expect((await call('late', [1])).body.result.structuredContent).toEqual({ result: [1] });
    dev.write([], 'late.yaml');
    await vi.waitUntil(async () => !(await idsListed()).includes(idOf('late')), 10_000);
  });
});

describe('?mode=search', () => {
  const use = (name, input, query = '?mode=search') => rpc(dev, 'tools/call', { name, arguments: input }, { query });

  test('finds, describes and calls what the caller may call', async () => {
    const tools = await listed({ query: '?mode=search' });
    expect(tools.map(({ name }) => name)).toEqual(['find_skills', 'describe_skill', 'call_skill']);
    const { skills: found } = (await use('find_skills', { query: 'temperature' })).body.result.structuredContent;
    expect(found).toMatchObject([{ id: idOf('strict'), inputSchema: { required: ['n'] } }]);
    const { id } = found[0];
    expect((await use('describe_skill', { id })).body.result.structuredContent).toMatchObject({ id, outputSchema: {} });

    const { content, _meta } = (await use('call_skill', { input: { n: 1 }, id })).body.result;
    expect(_meta['skillgate.dev/input']).toBe('/params/arguments/input');
    const evidence = { input: Buffer.from('{"n":1}'), output: Buffer.from(content[0].text) };
    expect((await verifyReceipt(_meta['skillgate.dev/receipt'], jwks, evidence)).claims.skill).toBe(id);
  });

  test('a match tells of limits and deprecation, since a model may call it without asking more', async () => {
    const { skills: found } = (await use('find_skills', { query: 'shop:get:price:v2' })).body.result.structuredContent;
    expect(found[0].description).toMatch(/^Deprecated\..*Euros only\.$/s);
  });

  test.each([
    ['find_skills', {}, 'query'],
    ['describe_skill', { id: idOf('guarded') }, 'lacks secret'],
    ['describe_skill', { id: idOf('echo') }, 'does not offer', '?mode=search&skills=shop:*'],
    ['call_skill', { id: idOf('echo') }, 'does not offer', '?mode=search&skills=shop:*'],
    ['call_skill', { id: idOf('echo'), n: 1 }, '"input": ITS INPUT'],
    ['call_skill', { id: idOf('ehco') }, `did you mean ${idOf('echo')}`],
  ])('%s with %j says what is wrong', async (name, input, detail, query) => {
    expect(problemOf(await use(name, input, query)).detail).toContain(detail);
  });
});

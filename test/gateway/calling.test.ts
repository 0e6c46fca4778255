import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { grant, idOf, skill, startDev } from '../support/dev.ts';
import { deadEndpoint, startSkills } from '../support/skill-server.ts';

let dev, skills;

const parcel = {
  type: 'object',
  required: ['grams'],
  properties: { grams: { type: 'integer', minimum: 1 }, carrier: { type: 'string', default: 'ground' } },
};
const price = { type: 'object', required: ['cents'], properties: { cents: { type: 'integer' } } };
const version = (name, id, spec) => skill(name, { id, ...skills.endpoint('echo'), ...spec });

beforeAll(async () => {
  skills = await startSkills({
    echo: (_input, { body }) => body,
    say: ({ text }) => text,
    status: ({ status, body, headers }, { response }) => void response.writeHead(status, headers).end(body),
    hang: () => {},
    drip(_input, { response }) {
      const timer = setInterval(() => response.write(' '), 20);
      response.on('close', () => clearInterval(timer));
    },
    drop: (_input, { response }) => void response.destroy(),
    huge: () => JSON.stringify('x'.repeat(200_000)),
  });
  const hooks = [{ name: 'plausible', type: 'jsonpath', expression: '$.cents > 0', errorMessage: 'Implausible price' }];
  const secret = {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'api' },
    stringData: { key: 'Bearer k-31337\n' },
  };
  const withKey = (name, key) => ({
    endpoint: {
      ...skills.endpoint(name).endpoint,
      headers: [{ name: 'authorization', secretKeyRef: { name: 'api', key } }],
    },
  });
  dev = await startDev({
    args: ['--max-input-bytes', '100000', '--max-output-bytes', '100000'],
    resources: [
      skill('echo', skills.endpoint('echo')),
      skill('parcel', { inputSchema: parcel, ...skills.endpoint('echo') }),
      skill('lenient', { inputSchema: parcel, unknownFields: 'allow', ...skills.endpoint('echo') }),
      skill('say', { outputSchema: price, verificationHooks: hooks, ...skills.endpoint('say') }),
      ...['status', 'drop', 'huge'].map((name) => skill(name, skills.endpoint(name))),
      ...['hang', 'drip'].map((name) => skill(name, { timeoutMs: 200, ...skills.endpoint(name) })),
      skill('patient', { timeoutMs: 60_000, maxConcurrency: 200, ...skills.endpoint('hang') }),
      skill('down', await deadEndpoint()),
      skill('guarded', { requiredPermissions: ['read:rates'], ...skills.endpoint('echo') }),
      skill('off', { state: 'disabled', ...skills.endpoint('echo') }),
      skill('talk', { inputSchema: parcel, requiresContext: true, ...skills.endpoint('echo') }),
      skill('keyed', withKey('status', 'key')),
      skill('keyless', withKey('status', 'absent')),
      version('v1', 'a:b:c:v1.9'),
      version('v2', 'a:b:c:v1.10'),
      version('v3', 'a:b:c:v2.0', { state: 'deprecated' }),
      grant('rates', { subjects: [{ agent: 'clerk' }], skills: ['test:*'], permissions: ['read:rates'] }),
      secret,
    ],
  });
});
afterAll(() => Promise.all([dev.stop(), skills.close()]));

describe('a good call', () => {
  test("answers with the skill's own bytes and a receipt", async () => {
    const answer = await dev.call('say', { text: '{ "cents":95 }\n' });
    expect(answer).toMatchObject({ status: 200, text: '{ "cents":95 }\n', receipt: expect.stringMatching(/^v1\./) });
    expect(answer.headers.get('skill-served-by')).toBe(idOf('say'));
  });

  test("tells the skill who calls, the time left and the trace, but not the caller's token", async () => {
    const trace = '0af7651916cd43dd8448eb211c80319c';
    const { id } = await dev.call(
      'echo',
      {},
      { headers: { traceparent: `00-${trace}-b7ad6b7169203331-01`, 'skill-timeout-ms': '5000' } },
    );
    const { headers } = skills.calls.echo.at(-1);
    expect(headers).toMatchObject({ 'skill-invocation-id': id, 'skill-agent': 'agent:tester' });
    expect(headers.traceparent).toMatch(new RegExp(`^00-${trace}-(?!b7ad6b7169203331)[0-9a-f]{16}-01$`));
    expect(Number(headers['skill-timeout-ms'])).toBeLessThanOrEqual(5000);
    expect(JSON.stringify(headers)).not.toContain(dev.tester);
  });

  test('keeps the digits of big numbers, also when defaults are filled in', async () => {
    const { text, id } = await dev.call('parcel', '{"grams":9007199254740993}');
    expect(text).toBe('{"grams":9007199254740993,"carrier":"ground"}');
    expect((await dev.send(`/invocations/${id}`)).text).toContain('"input":{"grams":9007199254740993}');
  });

  test.each([
    ["curl's default content type", '{"a":"汉字"}', { 'content-type': 'application/x-www-form-urlencoded' }],
    ['a byte order mark', '\uFEFF{"a":"汉字"}', {}],
  ])('accepts %s', async (_name, body, headers) => {
    expect((await dev.call('echo', body, { headers })).status).toBe(200);
    expect(skills.calls.echo.at(-1).body).toBe('{"a":"汉字"}');
  });

  test('passes context only to a skill that asks, cut to three turns', async () => {
    const input = { grams: 1, carrier: 'air', _context: { turns: [1, 2, 3, 4], user: 'u' } };
    expect((await dev.call('parcel', input)).body).toEqual({ grams: 1, carrier: 'air' });
    expect((await dev.call('talk', input)).body).toEqual({ ...input, _context: { turns: [2, 3, 4], user: 'u' } });
  });

  test.each([
    ['a:b:c:v1.9', 'a:b:c:v1.9', null],
    ['a:b:c:v1', 'a:b:c:v1.10', null],
    ['a:b:c', 'a:b:c:v1.10', null],
    ['a:b:c:v2', 'a:b:c:v2.0', 'true'],
  ])('resolves %s to %s', async (reference, id, deprecated) => {
    const { headers } = await dev.send(`/skills/${encodeURIComponent(reference)}/invoke`, {
      method: 'POST',
      body: '{}',
    });
    expect([headers.get('skill-served-by'), headers.get('skill-deprecated')]).toEqual([id, deprecated]);
  });
});

describe('a failed call gives its status and code, and leaves exactly one record', () => {
  const answered = (status, body, headers) => ['status', { status, body, headers }, {}];
  test.each([
    ['no token', 'echo', {}, { token: null }, 401, 'unauthenticated', 'no'],
    ['a forged token', 'echo', {}, { token: 'a.b.c' }, 401, 'unauthenticated', 'no'],
    ['no permission', 'guarded', {}, {}, 403, 'forbidden', 'no'],
    ['an unknown skill', 'nothing', {}, {}, 404, 'skill_not_found', 'no'],
    ['a disabled skill', 'off', {}, {}, 404, 'skill_disabled', 'no'],
    ['an empty body', 'echo', '', {}, 400, 'invalid_json', 'no'],
    ['a duplicate key', 'echo', '{"a":1,"a":2}', {}, 400, 'invalid_json', 'no'],
    ['a non-finite number', 'echo', '1e999', {}, 400, 'invalid_json', 'no'],
    ['invalid UTF-8', 'echo', Buffer.from([34, 255, 34]), {}, 400, 'invalid_json', 'no'],
    ['deep nesting', 'echo', '['.repeat(101) + ']'.repeat(101), {}, 400, 'invalid_json', 'no'],
    ['a string for a number', 'parcel', { grams: '20' }, {}, 400, 'invalid_input', 'no'],
    ['a bad timeout', 'echo', {}, { headers: { 'skill-timeout-ms': 'soon' } }, 400, 'invalid_input', 'no'],
    ['a vague dry run', 'echo', {}, { headers: { 'skill-dry-run': 'yes' } }, 400, 'invalid_input', 'no'],
    ['a large input', 'echo', `"${'x'.repeat(100_000)}"`, {}, 413, 'too_large', 'no'],
    ['a rejection', ...answered(422, '{"message":"no"}'), 422, 'skill_rejected', 'yes'],
    ['a 404 with a message', ...answered(404, '{"message":"no such city"}'), 422, 'skill_rejected', 'yes'],
    ['a bare 404', ...answered(404, '<html>'), 502, 'skill_failed', 'unknown'],
    ['a 401 from the skill', ...answered(401), 502, 'skill_failed', 'unknown'],
    ['a redirect', ...answered(307, '', { location: '/echo' }), 502, 'skill_failed', 'unknown'],
    ['a 429 from the skill', ...answered(429), 503, 'skill_unavailable', 'unknown'],
    ['a dropped connection', 'drop', {}, {}, 502, 'skill_failed', 'unknown'],
    ['output that is not JSON', 'say', { text: 'hello' }, {}, 502, 'invalid_output', 'yes'],
    ['output that breaks its schema', 'say', { text: '{"cents":"95"}' }, {}, 502, 'invalid_output', 'yes'],
    ['a large output', 'huge', {}, {}, 502, 'invalid_output', 'yes'],
    ['a failed hook', 'say', { text: '{"cents":0}' }, {}, 502, 'verification_failed', 'yes'],
    ['a skill that is down', 'down', {}, {}, 503, 'skill_unavailable', 'no'],
    ['a skill that hangs', 'hang', {}, {}, 504, 'timeout', 'unknown'],
    ['a body that drips', 'drip', {}, {}, 504, 'timeout', 'unknown'],
    [
      'a longer timeout than the skill has',
      'hang',
      {},
      { headers: { 'skill-timeout-ms': '99999999999' } },
      504,
      'timeout',
      'unknown',
    ],
    ['a shortened timeout', 'patient', {}, { headers: { 'skill-timeout-ms': '300' } }, 504, 'timeout', 'unknown'],
  ])('%s', async (_name, name, input, options, status, code, executed) => {
    const before = await dev.records();
    const answer = await dev.call(name, input, options);
    expect(answer).toMatchObject({ status, body: { status, code, executed, retryable: expect.any(Boolean) } });
    expect(answer.headers.get('content-type')).toBe('application/problem+json');
    const after = await dev.records();
    expect(after).toHaveLength(before.length + 1);
    expect(after.find(({ id }) => id === answer.id)).toMatchObject({ outcome: code, executed });
  });
});

describe('errors help the caller and leak nothing', () => {
  test('an unknown field is named with the nearest declared one', async () => {
    const { body } = await dev.call('parcel', { grams: 1, carier: 'air' });
    expect(body.errors).toEqual([{ pointer: '/carier', message: expect.stringContaining('carrier') }]);
    expect((await dev.call('lenient', { grams: 1, carier: 'air' })).status).toBe(200);
  });

  test('near matches are only those that the caller may call', async () => {
    expect((await dev.call('guardde')).body.nearMatches).not.toContain(idOf('guarded'));
    expect((await dev.call('guardde', {}, { token: await dev.token('clerk') })).body.nearMatches[0]).toBe(
      idOf('guarded'),
    );
  });

  test.each([
    [422, '{"errors":[{"message":"no such city"}]}'],
    [400, 'no such city'],
  ])("the skill's message is kept for %i", async (status, body) => {
    expect((await dev.call('status', { status, body })).body.detail).toBe('no such city');
  });

  test("a crash page and the endpoint's key stay inside", async () => {
    expect((await dev.call('status', { status: 500, body: 'at db.js:12' })).text).not.toContain('db.js');
    const { body } = await dev.call('keyed', { status: 400, body: 'bad key k-31337' });
    expect(skills.calls.status.at(-1).headers.authorization).toBe('Bearer k-31337');
    expect(body.detail).toBe('bad key [redacted]');
    expect((await dev.call('keyless')).body).toMatchObject({
      code: 'skill_unavailable',
      detail: expect.stringContaining('absent'),
    });
  });

  test('an output that failed a hook is withheld from its caller, also in the audit log', async () => {
    const { id, body } = await dev.call('say', { text: '{"cents":-4711}' });
    expect(body).toMatchObject({ detail: 'Implausible price', hook: 'plausible' });
    expect(JSON.stringify(body)).not.toContain('-4711');
    expect((await dev.send(`/invocations/${id}`)).body.output).toBeUndefined();
    expect(await dev.record(id)).toMatchObject({
      output: { cents: -4711 },
      hooks: [{ name: 'plausible', passed: false }],
    });
  });
});

test('200 callers that hang up close their upstream sockets, free their slots and are recorded', async () => {
  const wave = async () => {
    const aborter = new AbortController();
    const start = skills.calls.hang.length;
    const calls = Array.from({ length: 200 }, () =>
      dev.call('patient', {}, { signal: aborter.signal }).catch(() => {}),
    );
    await expect.poll(() => skills.calls.hang.length - start, { timeout: 20_000 }).toBe(200);
    aborter.abort();
    await Promise.all(calls);
    await expect
      .poll(() => skills.calls.hang.every(({ response }) => response.destroyed), { timeout: 20_000 })
      .toBe(true);
  };
  await wave();
  await wave();
  await expect.poll(() => dev.records('outcome=cancelled'), { timeout: 20_000 }).toHaveLength(400);
});

describe('/skills', () => {
  test('pages through what the caller may call', async () => {
    const ids = [];
    for (let cursor = ''; cursor !== undefined;) {
      const { body } = await dev.send(`/skills?limit=4&cursor=${cursor}`);
      ids.push(...body.skills.map(({ id }) => id));
      cursor = body.cursor;
    }
    expect(ids).toEqual((await dev.send('/skills')).body.skills.map(({ id }) => id));
    expect(ids).toContain(idOf('echo'));
    expect(ids).not.toContain(idOf('guarded'));
    expect(ids).not.toContain(idOf('off'));
  });

  test('describes a contract but not where the skill runs', async () => {
    const { body, text } = await dev.send(`/skills/${idOf('parcel')}`);
    expect(body).toMatchObject({ id: idOf('parcel'), inputSchema: parcel, effects: 'none', timeoutMs: 10_000 });
    expect(text).not.toContain(skills.origin);
  });

  test.each([
    ['/skills', { token: null }, 'unauthenticated'],
    ['/skills?limit=0', {}, 'invalid_input'],
    [`/skills/${idOf('guarded')}`, {}, 'forbidden'],
    [`/skills/${idOf('echo')}/invoke`, {}, 'method_not_allowed'],
    ['/skills/%E0%A4%A', {}, 'not_found'],
    ['/nothing', {}, 'not_found'],
  ])('GET %s is a problem', async (path, options, code) => {
    expect((await dev.send(path, options)).body.code).toBe(code);
  });
});

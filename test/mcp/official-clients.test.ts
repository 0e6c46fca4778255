import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { verifyReceipt } from '../../src/ledger/receipt.ts';
import { idOf, skill, startDev } from '../support/dev.ts';
import { CLIENTS, startRelay, toolOf } from '../support/mcp.ts';
import { startPostgres } from '../support/postgres.ts';
import { startSkills } from '../support/skill-server.ts';

let skills, postgres, first, second, balancer, startSecond;

const object = (properties, rest) => ({ type: 'object', properties, ...rest });
const linked = object({ n: { $ref: '#/$defs/N' } }, { $defs: { N: object({ next: { $ref: '#/$defs/N' } }) } });
const either = { oneOf: [object({ a: { const: 1 } }, { required: ['a'] }), { type: 'string' }] };
const tuple = { type: 'array', items: [{ type: 'string' }], additionalItems: { type: 'integer' } };
const draft07 = 'http://json-schema.org/draft-07/schema#';
const rules = object({
  anything: true,
  escaped: { type: 'string', pattern: '^a\\:b$' },
  braces: { type: 'string', pattern: '^{x}$' },
  price: { type: 'number', multipleOf: 0.01 },
  link: { type: 'string', format: 'url' },
  loose: { nullable: true, id: 'loose', 'x-mcp-header': 'not a token' },
});

/** For each shape: its schema, which serves as input and output, and a valid value. */
const SHAPES = {
  open: [{}, { any: ['thing'] }],
  linked: [linked, { n: { next: { next: {} } } }],
  list: [{ type: 'array', items: { anyOf: [{ type: 'integer' }, { $ref: '#' }] } }, [1, [2, [3]]]],
  either: [either, { a: 1 }],
  tuple: [{ $schema: draft07, ...object({ row: tuple }) }, { row: ['a', 1, 2] }],
  rules: [rules, { anything: 1, escaped: 'a:b', braces: '{x}', price: 0.07, link: 'here', loose: null }],
  same1: [object({ v: { type: 'string' } }, { $id: 'https://example.com/same' }), { v: 'text' }],
  same2: [object({ v: { type: 'integer' } }, { $id: 'https://example.com/same' }), { v: 2 }],
};

beforeAll(async () => {
  skills = await startSkills({
    echo: (_input, { body }) => body,
    refuse: ({ status, body }, { response }) => void response.writeHead(status).end(body),
    hang: () => {},
  });
  postgres = await startPostgres();
  const resources = [
    ...Object.entries(SHAPES).map(([name, [schema]]) =>
      skill(name, { inputSchema: schema, outputSchema: schema, ...skills.endpoint('echo') }),
    ),
    skill('refuse', { outputSchema: object({}, { required: ['city'] }), ...skills.endpoint('refuse') }),
    skill('hang', { timeoutMs: 60_000, ...skills.endpoint('hang') }),
  ];
  const env = { SKILLGATE_DATABASE_URL: postgres.url };
  first = await startDev({ resources, env });
  startSecond = () => startDev({ dir: first.dir, data: first.data, env });
  second = await startSecond();
  let turn = 0;
  balancer = await startRelay(() => [first, second][turn++ % 2].url);
});

afterAll(async () => {
  balancer?.close();
  await second?.stop();
  await first?.stop();
  await Promise.all([skills?.close(), postgres?.close()]);
});

describe.each(Object.keys(CLIENTS))('%s, through two replicas in turn', (name) => {
  let client, tools;
  beforeAll(async () => {
    client = await CLIENTS[name](`${balancer.url}/mcp`, first.tester);
    ({ tools } = await client.listTools());
  });
  afterAll(() => client?.close());

  test('lists every skill with its id', () => {
    const names = [...Object.keys(SHAPES), 'refuse', 'hang'].sort();
    expect(tools.map((tool) => [tool.name, tool._meta['skillgate.dev/id']])).toEqual(
      names.map((each) => [toolOf(each), idOf(each)]),
    );
  });

  test.each(Object.keys(SHAPES))(
    'gets a result that meets the advertised schema, and its receipt: %s',
    async (shape) => {
      const value = SHAPES[shape][1];
      const result = await client.callTool({
        name: toolOf(shape),
        arguments: shape === 'list' ? { input: value } : value,
      });

      const wrapped = ['list', 'either'].includes(shape) && !name.includes('2026');
      expect(result.structuredContent).toEqual(wrapped ? { result: value } : value);
      const jwks = (await second.send('/.well-known/jwks.json')).body;
      const evidence = { input: Buffer.from(JSON.stringify(value)), output: Buffer.from(result.content[0].text) };
      const { claims } = await verifyReceipt(result._meta['skillgate.dev/receipt'], jwks, evidence);
      expect(claims).toMatchObject({ via: 'mcp', skill: idOf(shape), id: result._meta['skillgate.dev/invocationId'] });
    },
  );

  test('sees $defs as written, and is told where a nested value is wrong', async () => {
    expect(tools.find((tool) => tool.name === toolOf('linked')).inputSchema).toEqual(linked);
    const result = await client.callTool({ name: toolOf('linked'), arguments: { n: { next: 5 } } });
    expect(result.isError).toBe(true);
    expect(JSON.parse(result.content[0].text)).toMatchObject({ executed: 'no', errors: [{ pointer: '/n/next' }] });
  });

  test.each([
    [422, '{"errors":[{"message":"no such city"}]}', 'no such city'],
    [400, 'say which country', 'say which country'],
  ])("sees the skill's own message for a %i", async (status, body, message) => {
    const result = await client.callTool({ name: toolOf('refuse'), arguments: { status, body } });
    expect(result).toMatchObject({ isError: true, content: [{ text: expect.stringContaining(message) }] });
    expect(result).not.toHaveProperty('structuredContent');
  });

  test('is told the nearest name to an unknown one', async () => {
    await expect(client.callTool({ name: toolOf('lnked'), arguments: {} })).rejects.toMatchObject({
      code: -32602,
      message: expect.stringContaining(`did you mean ${toolOf('linked')}`),
    });
  });

  test('cancels its own call at one replica, and not the same request id of another client', async () => {
    const clients = await Promise.all([0, 1].map(() => CLIENTS[name](`${first.url}/mcp`, first.tester)));
    const controllers = clients.map((each, index) => {
      const controller = new AbortController();
      const params = { name: toolOf('hang'), arguments: { name, index } };
      const options = { signal: controller.signal };
      (name === 'SDK v1' ? each.callTool(params, undefined, options) : each.callTool(params, options)).catch(() => {});
      return controller;
    });
    const reached = (index) => skills.calls.hang.find(({ input }) => input.name === name && input.index === index);
    await vi.waitUntil(() => reached(0) && reached(1), 10_000);
    const outcomeOf = async (index) => (await second.record(reached(index).headers['skill-invocation-id'])).outcome;

    controllers[0].abort();
    await vi.waitUntil(async () => (await outcomeOf(0)) === 'cancelled', 10_000);
    expect([0, 1].map((index) => reached(index).response.destroyed)).toEqual([true, false]);
    await Promise.all(clients.map((each) => each.close()));
  });
});

test('a client goes on at a replica that was restarted after its handshake', async () => {
  let replica = second;
  const relay = await startRelay(() => replica.url);
  const client = await CLIENTS['SDK v1'](`${relay.url}/mcp`, first.tester);
  replica = first;
  await client.listTools();
  await second.stop();
  replica = second = await startSecond();
  expect((await client.callTool({ name: toolOf('open'), arguments: { a: 1 } })).structuredContent).toEqual({ a: 1 });
  await client.close();
  relay.close();
});

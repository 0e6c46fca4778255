import { afterAll, beforeAll, expect, test } from 'vitest';
import { skill, startDev } from '../support/dev.ts';
import { startSkills } from '../support/skill-server.ts';
import { doubling, DRAFT_07, times } from './checking.ts';

const LINKED = {
  type: 'object',
  properties: { n: { $ref: '#/$defs/N' } },
  $defs: { N: { type: 'object', properties: { next: { $ref: '#/$defs/N' } } } },
};
const DIALECTS = {
  seven: { $schema: DRAFT_07, items: [{ type: 'string' }] },
  'seven-bare': { $schema: DRAFT_07.slice(0, -1), items: [{ type: 'string' }] },
  nineteen: { $schema: 'https://json-schema.org/draft/2019-09/schema', items: [{ type: 'string' }] },
  twenty: { $schema: 'https://json-schema.org/draft/2020-12/schema', prefixItems: [{ type: 'string' }] },
  unstated: { prefixItems: [{ type: 'string' }] },
};
const SCHEMAS = {
  ...DIALECTS,
  open: {},
  linked: LINKED,
  ancient: { $schema: 'http://json-schema.org/draft-03/schema#' },
  loose: {
    'x-vendor': true,
    properties: {
      n: { type: 'integer', format: 'uint' },
      pair: { pattern: '^a\\:b$' },
      word: { pattern: '^\\p{L}+$' },
    },
  },
  backtracking: { pattern: '^(a+)+$' },
  stateful: { pattern: 'a[ab]{500}c' },
  unique: { uniqueItems: true },
  nested: doubling((next) => ({ anyOf: [next, next] }), { type: 'string' }),
};

let skills, dev;
beforeAll(async () => {
  skills = await startSkills({ echo: (_input, { body }) => body });
  const echo = skills.endpoint('echo');
  const cubic = { name: 'cubic', expression: '$.every(a => $.every(b => $.every(c => a + b + c >= 0)))' };
  dev = await startDev({
    resources: [
      ...Object.entries(SCHEMAS).map(([name, inputSchema]) => skill(name, { ...echo, inputSchema })),
      skill('hooked', { ...echo, verificationHooks: [cubic] }),
    ],
  });
});
afterAll(() => Promise.all([dev.stop(), skills.close()]));

const pointersFor = async (name, input) => (await dev.call(name, input)).body.errors?.map(({ pointer }) => pointer);

test('$defs survive publication, and are enforced at any depth', async () => {
  expect((await dev.send('/skills/test:run:linked:v1')).body.inputSchema).toEqual(LINKED);
  expect((await dev.call('linked', { n: { next: { next: {} } } })).status).toBe(200);
  expect(await pointersFor('linked', { n: { next: 5 } })).toEqual(['/n/next']);
});

test.each(Object.keys(DIALECTS))('the dialect %s works beside the others', async (name) => {
  expect((await dev.call(name, ['a', 1])).status).toBe(200);
  expect(await pointersFor(name, [1])).toEqual(['/0']);
});

test('an unknown dialect fails only its own skill', async () => {
  expect((await dev.call('ancient')).status).toBe(404);
  expect(dev.output()).toMatch(/draft-03.* is not supported/);
});

test('unknown formats, vendor keywords and needless escapes register, and the patterns are enforced', async () => {
  expect((await dev.call('loose', { n: 1, pair: 'a:b', word: 'é汉' })).status).toBe(200);
  expect(await pointersFor('loose', { pair: 'ab', word: 'a1' })).toEqual(['/pair', '/word']);
});

test('a big integer keeps its digits at the skill, in the reply and in the record', async () => {
  const body = '{"id":9007199254740993}';
  const { text, id } = await dev.call('open', body);
  expect([skills.calls.echo.at(-1).body, text]).toEqual([body, body]);
  const record = (await dev.send(`/invocations/${id}`)).text;
  expect(record).toContain(`"input":${body}`);
  expect(record).toContain(`"output":${body}`);
});

// Unguarded, each of these would hold the event loop for minutes or for ever, so the deadline can be generous.
test.each([
  ['backtracking', `"${'a'.repeat(1_000_000)}!"`, 400, 'must match the pattern'],
  ['stateful', `"${'ab'.repeat(1_000_000)}"`, 400, 'too much work'],
  ['unique', times(150_000, (n) => ({ n: n === 1 ? 0 : n })), 400, 'the same item twice'],
  ['nested', [1], 400, 'too much work'],
  ['hooked', times(20_000, Number), 502, 'cubic'],
])('a costly call to the %s skill stalls no other caller', async (name, input, status, words) => {
  const options = { signal: AbortSignal.timeout(15_000) };
  const bystander = { ...options, token: await dev.token('bystander') };
  const costly = dev.call(name, input, options);
  let answer;
  do {
    expect((await dev.call('open', {}, bystander)).status).toBe(200);
    answer = await Promise.race([costly, Promise.resolve()]);
  } while (!answer);
  expect([answer.status, answer.text]).toEqual([status, expect.stringContaining(words)]);
});

import { Ajv2020 } from 'ajv/dist/2020.js';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { schemaFor30 } from '../../src/gateway/openapi/version-3-0.ts';
import { idOf, skill, startDev } from '../support/dev.ts';
import { verdictOn } from '../support/openapi.ts';
import { startSkills } from '../support/skill-server.ts';

let dev, skills;

const linked = (leaf) => ({
  $id: 'https://example.com/linked',
  type: 'object',
  properties: { n: { $ref: '#/$defs/N', description: 'The head.' }, again: { $ref: '#' } },
  $defs: { N: { $anchor: 'node', type: 'object', properties: { next: { $ref: '#node' }, leaf } } },
});
const modern = {
  type: 'object',
  required: [],
  properties: {
    maybe: { type: ['string', 'array', 'null'], examples: ['a'] },
    positive: { type: 'number', exclusiveMinimum: 0, minimum: -1 },
    pair: { type: 'array', prefixItems: [{ const: 1 }, true], items: false },
    nothing: { type: 'null' },
  },
  patternProperties: { '^x-': { type: 'string' } },
  additionalProperties: false,
};

beforeAll(async () => {
  skills = await startSkills({ echo: (_input, { body }) => body });
  const echo = skills.endpoint('echo');
  const examples = [{ name: 'short', input: { n: { leaf: 'a' } }, output: { n: { leaf: 'a' } } }];
  dev = await startDev({
    resources: [
      skill('words', { inputSchema: linked({ type: 'string' }), examples, ...echo }),
      skill('numbers', { inputSchema: linked({ type: 'integer' }), ...echo }),
      skill('modern', { inputSchema: modern, outputSchema: modern, state: 'deprecated', ...echo }),
      skill('big', { inputSchema: '{"type":"integer","maximum":9223372036854775807}', ...echo }),
      skill('guarded', { requiredPermissions: ['secret'], ...echo }),
      skill('off', { state: 'disabled', ...echo }),
    ],
  });
});
afterAll(() => Promise.all([dev?.stop(), skills?.close()]));

const pathOf = (name) => `/skills/${idOf(name)}/invoke`;
const pathsFor = async (query, options) => Object.keys((await dev.send(`/openapi.json${query}`, options)).body.paths);

function checker(document, schema) {
  return new Ajv2020({ strict: false }).compile({ ...schema, components: document.components });
}

describe.each([
  ['3.1', ''],
  ['3.0', '?version=3.0'],
])('OpenAPI %s', (version, query) => {
  let document, text;
  beforeAll(async () => void ({ body: document, text } = await dev.send(`/openapi.json${query}`)));
  const contentOf = (name) => document.paths[pathOf(name)].post.requestBody.content['application/json'];

  test('is accepted by an independent validator, also when it is empty', async () => {
    expect(await verdictOn(document)).toEqual({ valid: true, version });
    const empty = await dev.send(`/openapi.json?version=${version}&skills=none`);
    expect(await verdictOn(empty.body)).toEqual({ valid: true, version });
  });

  test("keeps each skill's references apart, and resolvable", () => {
    const values = [
      { again: { n: { next: { leaf: 'a' } } } },
      { again: { n: { next: { leaf: 1 } } } },
      { n: { next: 5 } },
    ];
    const verdicts = (name) => values.map((value) => checker(document, contentOf(name).schema)(value));
    expect([verdicts('words'), verdicts('numbers')]).toEqual([
      [true, false, false],
      [false, true, false],
    ]);
  });

  test('gives an example that works at the address that it names', async () => {
    const { post } = document.paths[pathOf('words')];
    const answer = await fetch(document.servers[0].url + pathOf('words'), {
      method: 'POST',
      headers: { authorization: `Bearer ${dev.tester}` },
      body: JSON.stringify(contentOf('words').examples.short.value),
    });
    expect(await answer.json()).toEqual(post.responses[200].content['application/json'].examples.short.value);
    expect(Object.keys(post.responses[200].headers).filter((name) => !answer.headers.has(name))).toEqual([]);
  });

  test('describes a real problem under its status', async () => {
    const { status, body } = await dev.call('words', { n: 5 });
    const { $ref } = document.paths[pathOf('words')].post.responses[status];
    const { description, content } = document.components.responses[$ref.split('/').at(-1)];
    expect(description).toContain(body.code);
    expect(checker(document, content['application/problem+json'].schema)(body)).toBe(true);
  });

  test('keeps big integers, and marks what is deprecated', () => {
    expect(text).toContain('"maximum":9223372036854775807');
    expect(document.paths[pathOf('modern')].post.deprecated).toBe(true);
  });
});

test('holds only what the caller may call now', async () => {
  expect(await pathsFor('')).toEqual(['big', 'modern', 'numbers', 'words'].map(pathOf));
  expect(await pathsFor('?skills=*:g*', { token: await dev.token('spy', ['secret']) })).toEqual([pathOf('guarded')]);
  expect((await dev.send('/openapi.json', { token: null })).status).toBe(401);
  expect((await dev.send('/openapi.json?version=2.0')).body.detail).toContain('version');
  dev.write([skill('late', skills.endpoint('echo'))], 'late.yaml');
  await vi.waitUntil(async () => (await pathsFor('')).includes(pathOf('late')), 10_000);
});

const tuple = { prefixItems: [{ const: 1 }] };

test.each([
  [{ type: ['string', 'null'] }, { type: 'string', nullable: true }],
  [{ exclusiveMaximum: 5 }, { maximum: 5, exclusiveMaximum: true }],
  [
    { minimum: 9, exclusiveMinimum: 0 },
    { minimum: 9, allOf: [{ minimum: 0, exclusiveMinimum: true }] },
  ],
  [
    { $ref: '#/a', description: 'A.' },
    { allOf: [{ $ref: '#/a' }], description: 'A.' },
  ],
  [{ not: { const: 1 } }, { not: { enum: [1] } }],
  [{ not: tuple }, {}],
  [{ oneOf: [tuple, { maxItems: 1 }] }, { anyOf: [{}, { maxItems: 1 }] }],
  [{ patternProperties: { a: {} }, additionalProperties: false }, {}],
])('for 3.0, %j is restated without refusing more', (schema, expected) => {
  expect(schemaFor30(schema)).toEqual(expected);
});

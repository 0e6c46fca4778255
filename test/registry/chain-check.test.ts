import { describe, expect, test } from 'vitest';
import { formatPath } from '../../src/api/located.ts';
import { parseResource } from '../../src/api/parse.ts';
import { documentOf } from '../../src/contract/json.ts';
import { compileSchema } from '../../src/contract/schema.ts';
import { checkChain } from '../../src/registry/chain-check.ts';
import { inferChainContract } from '../../src/registry/chain-infer.ts';
import { Registry } from '../../src/registry/registry.ts';
import { revisionOf, settingsOf } from '../../src/registry/revision.ts';

const object = (properties: object, required = Object.keys(properties)) => ({ type: 'object', required, properties });
const [string, integer] = [{ type: 'string' }, { type: 'integer' }];

function resource(kind: string, name: string, spec: object): any {
  const defaults = {
    id: `t:run:${name}:v1`,
    description: name,
    inputSchema: object({ text: string }),
    outputSchema: {},
  };
  const parsed = parseResource({
    apiVersion: 'skillgate.dev/v1alpha1',
    kind,
    metadata: { name },
    spec: { ...defaults, ...spec },
  });
  if ('faults' in parsed) throw new Error(JSON.stringify(parsed.faults));
  return parsed.resource;
}

const skill = (name: string, spec: object) => resource('Skill', name, { endpoint: { url: 'http://a' }, ...spec });
const chain = (spec: object) => resource('SkillChain', 'chain', spec);
const tree = {
  ...object({ top: { $ref: '#/$defs/node' } }),
  $defs: { node: object({ size: integer, next: { $ref: '#/$defs/node' } }, ['size']) },
};

const registry = new Registry();
for (const one of [
  skill('count', { outputSchema: object({ total: integer, words: { type: 'array', items: string } }) }),
  skill('double', {
    inputSchema: object({ n: integer, note: string, by: { ...integer, default: 2 } }, ['n', 'by']),
    outputSchema: object({ n: integer }),
  }),
  skill('tree', { inputSchema: tree, outputSchema: tree }),
  skill('login', { inputSchema: object({ password: { ...string, writeOnly: true } }) }),
  skill('vault', {
    inputSchema: {
      allOf: [object({ inherited: { ...string, writeOnly: true } }, [])],
      properties: {
        optional: { anyOf: [{ ...string, format: 'password' }, { type: 'null' }] },
        whole: { ...object({ pin: string }), writeOnly: true },
        either: { oneOf: [object({ token: { ...string, writeOnly: true } }), object({ guest: string })] },
      },
    },
  }),
  skill('composed', {
    inputSchema: { allOf: [{ $ref: '#base' }], $defs: { base: { $anchor: 'base', ...object({ n: integer }) } } },
    outputSchema: object({ user: { anyOf: [object({ name: string }), { type: 'null' }] } }),
  }),
  skill('open', { inputSchema: {} }),
  skill('back', { fallback: { skill: 't:run:chain:v1' } }),
  resource('SkillChain', 'inner', { steps: [{ skill: 'back' }] }),
]) {
  registry.put({ kind: one.kind, ...one.metadata, settings: settingsOf(one), serving: revisionOf(one) });
}
const resolve = (reference: string, namespace: string) => registry.resolve(reference, namespace);
const check = (spec: object) =>
  checkChain(chain(spec), resolve).map(({ path, message }) => `${formatPath(path.slice(1))}: ${message}`);

const count = { skill: 'count', input: { text: '{{text}}' }, outputAs: 'counted' };
const double = (input: unknown, rest = {}) => ({ skill: 't:run:double:v1', input, ...rest });
const total = { n: '{{counted.total}}' };
const sometimes = { ...count, when: 'input.text.length > 0' };

describe('a sound chain passes', () => {
  test.each([
    [
      'mapped fields, text and defaults',
      { steps: [count, double({ ...total, note: '{{counted.words[0]}} of {{counted.total}}' })] },
    ],
    ['a whole input', { steps: [{ skill: 'count', input: '{{input}}' }] }],
    [
      'an output whose schema is open',
      { steps: [{ skill: 'open', outputAs: 'any' }, double({ n: '{{any.deep.down}}' })] },
    ],
    ['a recursive schema', { inputSchema: tree, outputSchema: tree, steps: [{ skill: 'tree', input: '{{input}}' }] }],
    ['a skipped step into an optional input', { steps: [sometimes, double({ n: 1, note: '{{counted.words[0]}}' })] }],
    [
      'a step that tests the skipped one',
      { steps: [sometimes, double(total, { when: 'counted.total > 0' })], output: {} },
    ],
    ['a step with the same condition', { steps: [sometimes, double(total, { when: sometimes.when })], output: {} }],
  ])('%s', (_name, spec) => expect(check(spec)).toEqual([]));
});

test.each([
  [{ steps: [{ skill: 'nobody' }] }, 'steps[0].skill: nobody is not published'],
  [
    { steps: [count, double({ n: '{{counted.totl}}' })] },
    'steps[1].input.n: the schema of counted declares no totl; did you mean total?',
  ],
  [{ steps: [count, double({ n: '{{cuonted.total}}' })] }, 'the schema of input declares no cuonted'],
  [{ steps: [count, double({ n: '{{counted.total.x}}' })] }, 'counted.total is integer, so it has no x'],
  [{ steps: [count, double({ n: '{{counted.words.length}}' })] }, 'counted.words is array, so it has no length'],
  [{ steps: [{ skill: 'composed' }] }, 'lacks n, which composed requires'],
  [{ steps: [{ skill: 'composed', input: { n: '{{text}}' } }] }, 'input.text is string, but composed takes integer'],
  [
    { steps: [{ skill: 'composed', input: { n: 1 }, outputAs: 'found' }], output: '{{found.user.nam}}' },
    'declares no nam; did you mean name?',
  ],
  [{ steps: [double(total), count] }, 'steps[0].input.n: counted is the output of this or a later step'],
  [
    { steps: [double({ n: 1 }, { when: 'counted.total > 1' }), count] },
    'steps[0].when: counted is the output of this or a later step',
  ],
  [{ steps: [count, count] }, 'steps[1].outputAs: an earlier step is also named counted'],
  [{ steps: [{ ...count, outputAs: 'input' }] }, "steps[0].outputAs: input names the chain's own input"],
  [{ steps: [{ skill: 'chain' }] }, 'leads back to this chain: t:run:chain:v1 -> chain'],
  [{ steps: [{ skill: 'inner' }] }, 't:run:chain:v1 -> inner -> back -> t:run:chain:v1'],
  [{ steps: [double({})] }, 'steps[0].input: lacks n, which t:run:double:v1 requires'],
  [{ steps: [double({ n: 1, nose: 'a' })] }, 'has nose, which t:run:double:v1 does not declare; did you mean note?'],
  [{ steps: [double({ n: '{{text}}' })] }, 'steps[0].input.n: input.text is string, but t:run:double:v1 takes integer'],
  [{ steps: [count, double({ n: ' {{counted.total}}' })] }, 'steps[1].input.n: is string, but'],
  [
    { steps: [{ skill: 'tree', input: { top: { size: 1, next: { size: '{{text}}' } } } }] },
    'input.top.next.size: input.text is string',
  ],
  [{ steps: [sometimes, double(total)] }, 'counted.total is needed here, but its step may be skipped'],
  [
    { steps: [{ ...count, onFailure: 'continue' }], output: 'n: {{counted.total}}' },
    'output: counted.total is needed here',
  ],
  [{ steps: [sometimes] }, 'the last step may be skipped'],
  [
    { steps: [count], output: {}, outputSchema: object({ n: integer }) },
    'output: lacks n, which outputSchema requires',
  ],
  [
    { steps: [count], outputSchema: object({ words: { type: 'array', items: integer } }) },
    "the last step's output.words[0] is string",
  ],
])('a fault is named: %#', (spec, message) => {
  expect(check(spec)).toEqual([expect.stringContaining(message)]);
});

test('a clash is found although another field shares its definition', () => {
  const shared = { ...object({ a: { $ref: '#/$defs/n' }, b: { $ref: '#/$defs/n' } }), $defs: { n: integer } };
  const spec = {
    inputSchema: object({ a: integer, b: string }),
    outputSchema: shared,
    steps: [{ skill: 'open' }],
    output: '{{input}}',
  };
  expect(check(spec)).toEqual(['output: input.b is string, but outputSchema takes integer']);
});

describe('an inferred contract', () => {
  function infer(spec: object) {
    const contract = inferChainContract(chain(spec), resolve);
    expect(check({ ...spec, ...contract })).toEqual([]);
    return contract;
  }

  test('takes what the steps read, and gives what the last one gives', () => {
    expect(infer({ steps: [count, double({ ...total, note: '{{input.note}}' })] })).toEqual({
      inputSchema: object({ text: string, note: string }, ['text']),
      outputSchema: object({ n: integer }),
    });
  });

  test('covers conditions and the output template', () => {
    const spec = { steps: [{ ...count, when: 'input.go == true' }], output: { n: '{{counted.total}}', label: 'done' } };
    expect(infer(spec)).toEqual({
      inputSchema: { type: 'object', properties: { text: string, go: {} } },
      outputSchema: object({ n: integer, label: string }, ['label']),
    });
  });

  test('keeps definitions working', () => {
    const schema = compileSchema(infer({ steps: [{ skill: 'tree', input: { top: '{{root}}' } }] }).inputSchema);
    expect(schema.check(documentOf({ root: { size: 1, next: { size: 2 } } }))).toEqual([]);
    expect(schema.check(documentOf({ root: { size: 1, next: { size: 'big' } } }))).toMatchObject([
      { pointer: '/root/next/size' },
    ]);
  });

  test.each([
    ['login', { password: '{{key}}' }],
    ['login', { password: 'Bearer {{key}}' }],
    ['vault', { inherited: '{{key}}' }],
    ['vault', { optional: 'Bearer {{key}}' }],
    ['vault', { whole: { pin: '{{key}}' } }],
    ['vault', { either: { token: '{{key}}' } }],
  ])('keeps secret what %s takes as %j', (name, input) => {
    const { inputSchema } = infer({ steps: [{ skill: name, input }] });
    expect(compileSchema(inputSchema).redact({ key: 'hunter2' })).toEqual({ key: '[redacted]' });
  });

  test('keeps the definitions of two skills apart', () => {
    const steps = [
      { skill: 'tree', input: { top: '{{root}}' } },
      { skill: 'composed', input: '{{other}}' },
    ];
    const schema = compileSchema(infer({ steps }).inputSchema);
    expect(schema.check(documentOf({ root: { size: 1 }, other: { n: 1 } }))).toEqual([]);
    expect(schema.check(documentOf({ root: { n: 1 }, other: { size: 1 } })).map(({ pointer }) => pointer)).toEqual(
      expect.arrayContaining(['/root/size', '/other/n']),
    );
  });
});

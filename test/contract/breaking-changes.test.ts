import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { breakingChanges } from '../../src/contract/compatibility.ts';
import { documentOf } from '../../src/contract/json.ts';
import { compile, holds, times } from './checking.ts';

const changes = (side, before, after) =>
  breakingChanges(
    ...[before, after].map((schema) => ({ inputSchema: {}, outputSchema: {}, [`${side}Schema`]: schema })),
  );
const object = (properties, ...required) => ({ type: 'object', properties, required });
const [text, whole] = [{ type: 'string' }, { type: 'integer' }];
const tree = (value) => object({ value, children: { type: 'array', items: { $ref: '#' } } });

test.each([
  ['input', object({ a: text }), object({ a: text }, 'a'), 'input.a is now required'],
  ['input', object({ a: { default: 1 } }, 'a'), object({ a: {} }, 'a'), 'input.a is now required'],
  ['input', object({ a: text }), object({}), 'input.a was removed'],
  ['input', object({ a: text }), object({ a: whole }), 'input.a changed type from string to integer'],
  ['input', { ...whole, maximum: 9 }, { ...whole, maximum: 5 }, 'input is narrowed by maximum 5'],
  ['input', { items: { enum: ['a', 'b'] } }, { items: { enum: ['a'] } }, 'input[*] no longer accepts "b"'],
  ['input', text, { ...text, pattern: '^a' }, 'input is narrowed by pattern "^a"'],
  ['input', { ...object({}), additionalProperties: true }, object({}), 'input no longer accepts undeclared fields'],
  ['input', tree(text), tree(whole), 'input.value changed type from string to integer'],
  ['input', {}, { dependentRequired: { a: ['b'] } }, 'input is narrowed by a new or changed "dependentRequired"'],
  ['input', {}, { if: { required: ['a'] }, else: { required: ['b'] } }, 'input is narrowed by a new or changed "if"'],
  [
    'input',
    { not: { $ref: '#/$defs/a' }, $defs: { a: text } },
    { not: { $ref: '#/$defs/a' }, $defs: { a: whole } },
    'input is narrowed by a new or changed "not"',
  ],
  ['output', object({ a: text }, 'a'), object({ a: text }), 'output.a is no longer required'],
  ['output', object({ a: text }), object({}), 'output.a was removed'],
  ['output', text, { ...text, nullable: true }, 'output changed type from string to null or string'],
  ['output', { enum: ['a'] }, { enum: ['a', 'b'] }, 'output may now be "b"'],
])('breaking change %# to an %s is named', (side, before, after, change) => {
  expect(changes(side, before, after)).toContain(change);
});

test.each([
  ['input', object({ a: text }, 'a'), object({ a: { ...text, description: 'A.' }, b: whole })],
  ['input', object({}), object({ a: { ...whole, default: 1 } }, 'a')],
  ['input', { ...whole, exclusiveMinimum: 0 }, { type: 'number', minimum: 1 }],
  ['input', { enum: ['a'] }, { enum: ['a', 'b'] }],
  ['input', { type: ['string', 'null'] }, { anyOf: [{ type: 'null' }, text] }],
  ['input', object({ a: text }), { ...object({ a: { $ref: '#/$defs/a' } }), $defs: { a: text } }],
  ['input', { not: { ...text, minLength: 1 } }, { not: { minLength: 1, ...text, description: 'Text.' } }],
  ['output', object({ a: { type: 'number' } }), object({ a: whole, b: text }, 'a', 'b')],
  ['output', { enum: ['a', 'b'] }, { const: 'a' }],
])('change %# to an %s breaks nobody', (side, before, after) => {
  expect(changes(side, before, after)).toEqual([]);
});

test('alternatives that multiply are refused rather than compared for ever', () => {
  const many = (title) => ({ title, allOf: times(40, () => ({ anyOf: [{ minimum: 1 }, { maximum: 2 }] })) });
  expect(changes('input', many('a'), many('b'))).toEqual(['input is too intricate to compare with its last version']);
});

test('where no change is reported, every input that passed still passes', async () => {
  const rules = [
    ...['string', 'integer', 'number', 'array', ['null', 'string']].map((type) => ({ type })),
    ...[0, 1, 2].flatMap((n) => [{ minimum: n }, { exclusiveMaximum: n }, { maxLength: n }, { minItems: n }]),
    ...[text, whole].flatMap((inner) => [
      { items: inner },
      { not: inner },
      { contains: inner },
      { additionalProperties: inner },
    ]),
    { enum: [1, 'a'] },
    { enum: [1, 2, 'a'] },
    { const: 1 },
    { multipleOf: 2 },
    { uniqueItems: true },
    { required: ['a'] },
    { dependentRequired: { a: ['b'] } },
    { propertyNames: { const: 'a' } },
    { anyOf: [text, { minimum: 1 }] },
    { oneOf: [text, whole] },
    { if: whole, else: text },
  ];
  const values = [null, true, -1, 0, 0.5, 1, 2, '', 'a', 'abc', [], [1], [1, 1], ['a'], {}, { a: 1 }, { b: 'a' }];
  const rule = fc.constantFrom(...rules);
  const passing = (source) => {
    const schema = compile(source);
    return values.filter((value) => schema.check(documentOf(value)).length === 0);
  };
  let compatible = 0;
  await holds(
    fc.property(rule, rule, rule, rule, (a, b, c, d) => {
      const [before, after] = [
        { ...a, ...b, ...c },
        { ...a, ...d },
      ];
      if (changes('input', before, after).length > 0) return;
      compatible++;
      expect(passing(after)).toEqual(expect.arrayContaining(passing(before)));
    }),
    1500,
  );
  expect(compatible).toBeGreaterThan(100);
});

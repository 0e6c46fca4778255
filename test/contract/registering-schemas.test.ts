import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { documentOf } from '../../src/contract/json.ts';
import { SchemaError } from '../../src/contract/schema.ts';
import { accepts, compile, DRAFT_07, faults, holds, times } from './checking.ts';

const DRAFT_2019 = 'https://json-schema.org/draft/2019-09/schema';

function refusal(schema) {
  try {
    compile(schema);
    return undefined;
  } catch (error) {
    if (error instanceof SchemaError) return `${error.pointer}: ${error.message}`;
    throw error;
  }
}

test.each([
  [{ $schema: 'http://json-schema.org/draft-04/schema#' }, /^\/\$schema: .* use draft-07, 2019-09 or 2020-12/],
  [{ items: { $schema: DRAFT_07 } }, /^\/items\/\$schema: .*one draft throughout/],
  [{ $async: true }, /\$async is not supported/],
  [{ properties: { a: { $async: true } } }, /^\/properties\/a\/\$async/],
  [{ $ref: 'https://example.com/a.json' }, /is remote, and nothing is fetched/],
  [{ $ref: '#/$defs/gone' }, /leads to no schema/],
  [{ $ref: '#/constructor' }, /leads to no schema/],
  [{ $ref: '#' }, /leads back to itself/],
  [{ anyOf: [{ not: { $ref: '#' } }] }, /leads back to itself/],
  [{ $defs: { a: { $id: 'a' }, b: { $id: 'a' } } }, /used twice/],
  [{ minimum: 0, exclusiveMinimum: true }, /^\/exclusiveMinimum: .*must be number/],
  [{ items: [{}] }, /a tuple is written with prefixItems/],
  [{ type: 'int' }, /"integer"/],
  [{ properties: { a: { required: true } } }, /^\/properties\/a\/required: .*must be array/],
  [{ pattern: '(a)\\1' }, /^\/pattern: .*cannot be enforced/],
  [{ pattern: 'a(?=b)' }, /cannot be enforced/],
  [{ patternProperties: { '(': {} } }, /^\/patternProperties: .*missing closing/],
  [{ pattern: 'a{1001}' }, /repeat/],
  [{ pattern: `(${'a'.repeat(11)}){1000}` }, /more than 10000 characters/],
  [{ pattern: 'a'.repeat(4097) }, /longer than 4096/],
  [{ allOf: times(60, (n) => ({ pattern: `^a{1000}${n}` })) }, /patterns repeat too much in all/],
  [{ allOf: times(5000, () => ({})) }, /more than 5000 subschemas/],
  [times(200, () => 0).reduce((items) => ({ items }), {}), /more than 200 levels/],
])('schema %# is refused by place and cause', (schema, message) => {
  expect(refusal(schema)).toMatch(message);
});

test.each([
  [{ $schema: DRAFT_07, items: [{ type: 'string' }], additionalItems: false }, '["a"]', '["a",1]'],
  [{ $schema: 'https://json-schema.org/draft-07/schema', dependencies: { a: ['b'] } }, '{}', '{"a":1}'],
  [{ $schema: DRAFT_2019, dependentRequired: { a: ['b'] } }, '{"a":1,"b":1}', '{"a":1}'],
  [{ prefixItems: [{ type: 'string' }] }, '["a",1]', '[1]'],
  [{ type: 'string', nullable: true }, 'null', '1'],
  [{ type: 'integer', format: 'uint', 'x-vendor': 1, example: 1, id: 'a' }, '1', '"1"'],
  [{ properties: { a: { enum: [] } } }, '{}', '{"a":1}'],
  [{ required: ['constructor'] }, '{"constructor":1}', '{}'],
  ['{"properties":{"__proto__":{"type":"string"}}}', '{"__proto__":"a"}', '{"__proto__":1}'],
  [{ $ref: '#/components/a', components: { a: { type: 'string' } } }, '"a"', '1'],
  [{ items: { $id: 'a', $ref: '#/$defs/b', $defs: { b: { type: 'null' } } } }, '[null]', '[1]'],
  [{ $dynamicAnchor: 'a', type: 'array', items: { $dynamicRef: '#a' } }, '[[]]', '[1]'],
  [{ allOf: [{ properties: { a: {} } }], unevaluatedProperties: false }, '{"a":1}', '{"b":1}'],
  [{ contains: { const: 1 }, minContains: 2, maxContains: 2 }, '[1,0,1]', '[1,1,1]'],
  [{ patternProperties: { '^a': { type: 'null' }, '^b': { type: 'string' } } }, '{"a":null,"b":""}', '{"b":null}'],
  [{ minLength: 2, maxLength: 2 }, '"😀😀"', '"😀"'],
  [{ format: 'date' }, '"2024-02-29"', '"2023-02-29"'],
  [{ format: 'date-time' }, '"2024-02-29T10:00:00Z"', '"2024-02-29T10:00:00"'],
  [{ format: 'email' }, '"a@example.com"', `"${'a'.repeat(400)}@example.com"`],
  [{ format: 'uri' }, '"https://example.com/路径"', '"example.com"'],
])('schema %# registers and is enforced', (schema, valid, invalid) => {
  expect([accepts(schema, valid), accepts(schema, invalid)]).toEqual([true, false]);
});

test('a number that is not finite is no number', () => {
  expect(faults({ type: 'number' }, Infinity)).toHaveLength(1);
});

test('schemas that share an $id neither clash nor see each other', () => {
  const [text, list] = ['string', 'array'].map((type) => compile({ $id: 'https://example.com/a', type }));
  expect([text, list].map((schema) => schema.check(documentOf('a')).length)).toEqual([0, 1]);
  expect(refusal({ $ref: 'https://example.com/a' })).toContain('is remote');
});

test('what is ignored is warned of', () => {
  expect(compile({ maximun: 1, 'x-note': 1 }).warnings).toEqual([
    '/maximun is not a keyword of 2020-12 and is ignored; did you mean "maximum"?',
  ]);
  expect(compile({ $schema: DRAFT_07, items: { $ref: '#', maxItems: 1 } }).warnings).toEqual([
    '/items/maxItems is ignored, as draft-07 ignores keywords beside $ref; use allOf',
  ]);
});

test('any heap of keywords is refused, or judges any value without throwing', async () => {
  const names =
    `type enum const not if then else allOf anyOf oneOf items prefixItems contains properties required $ref $id
    $defs $dynamicRef $dynamicAnchor additionalProperties unevaluatedProperties unevaluatedItems propertyNames pattern
    dependencies default writeOnly nullable minLength multipleOf uniqueItems a`.split(/\s+/);
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(fc.constantFrom(...names), tie('part'), { maxKeys: 3, noNullPrototype: true }),
    part: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(true, false, 2, '#', 'a', 'object', ['a']),
      tie('schema'),
      tie('schema').map((one) => [one]),
    ),
  }));
  let registered = 0;
  await holds(
    fc.property(schema, fc.jsonValue({ maxDepth: 2 }), (source, value) => {
      if (refusal(source)) return;
      registered++;
      const compiled = compile(source, { unknownFields: 'reject' });
      compiled.fillDefaults(value);
      compiled.redact(value);
      for (const { message } of compiled.check(documentOf(value))) expect(message).toMatch(/^(must|is|has) /);
    }),
    2500,
  );
  expect(registered).toBeGreaterThan(300);
});

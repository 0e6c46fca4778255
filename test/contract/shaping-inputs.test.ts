import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { documentOf, parseJson, readJson } from '../../src/contract/json.ts';
import { compile, DRAFT_07, faults, holds, times } from './checking.ts';

const fields = (properties, more = {}) => ({ type: 'object', properties, ...more });

describe('faults', () => {
  test('say where and what, all at once, and never quote the value', () => {
    const schema = fields(
      {
        'a/b': { minimum: 1 },
        pin: { pattern: '^\\d+$' },
        tags: { items: { enum: ['x', 'y'] } },
        n: { type: 'integer' },
      },
      { required: ['id'] },
    );
    expect(faults(schema, { 'a/b': 0, pin: 'hunter2', tags: ['x', 'z'], n: '1' })).toEqual([
      '/id is required',
      '/a~1b must be at least 1',
      '/pin must match the pattern ^\\d+$',
      '/tags/1 must be one of "x", "y"',
      '/n must be integer, not string',
    ]);
  });

  test.each([100, 200_000])('are few, for %i bad items', (length) => {
    const found = faults({ items: { type: 'string' } }, times(length, Number));
    expect(found[0]).toBe('/0 must be string, not number');
    expect(found.length).toBeLessThanOrEqual(20);
  });
});

describe('unknown fields', () => {
  const plain = fields({ grams: {} });
  test.each([
    [plain, { gram: 1 }, ['/gram is not a known field; the nearest is "grams"']],
    [plain, parseJson('{"__proto__":1}'), [expect.stringContaining('/__proto__ is not a known field')]],
    [{ $ref: '#/$defs/a', $defs: { a: plain } }, { gram: 1 }, [expect.stringContaining('"grams"')]],
    [{ allOf: [plain, fields({ to: {} })] }, { grams: 1, to: 1 }, []],
    [{ ...plain, anyOf: [fields({ to: {} })], required: ['id'] }, { id: 1, to: 1 }, []],
    [fields({ inner: { $ref: '#' } }), { inner: { other: 1 } }, []],
    [{ ...plain, additionalProperties: true }, { other: 1 }, []],
    [{ ...plain, patternProperties: { '^x-': {} } }, { other: 1 }, []],
    [{ type: 'object' }, { other: 1 }, []],
  ])('are refused only at the top of a plain object: %#', (schema, value, expected) => {
    expect(faults(schema, value, { unknownFields: 'reject' })).toEqual(expected);
    expect(faults(schema, value, { unknownFields: 'allow' })).toEqual([]);
  });
});

describe('defaults', () => {
  const one = fields({ a: { default: 1 } });
  test.each([
    [{ ...one, required: ['a'] }, '{}', '{"a":1}'],
    [one, '{"a":null}', '{"a":null}'],
    [fields({ list: { items: one } }), '{"list":[{},{"a":2}]}', '{"list":[{"a":1},{"a":2}]}'],
    [fields({ inner: one }), '{}', '{}'],
    [fields({ inner: { ...one, default: {} } }), '{}', '{"inner":{"a":1}}'],
    [{ anyOf: [one, { type: 'null' }] }, '{}', '{"a":1}'],
    [{ anyOf: [one, fields({ b: { default: 2 } })] }, '{}', '{}'],
    [fields({ a: { $ref: '#/$defs/a' } }, { $defs: { a: { default: 1 } } }), '{}', '{"a":1}'],
    [fields({ next: { $ref: '#', default: {} } }), '{}', '{"next":{"next":{}}}'],
    [fields({ a: { type: 'string', default: null } }), '{}', '{}'],
    ['{"properties":{"id":{"type":"integer","default":9007199254740993}}}', '{}', '{"id":9007199254740993}'],
    ['{"properties":{"__proto__":{"default":{"a":1}}}}', '{}', '{"__proto__":{"a":1}}'],
  ])('are filled in where they are certain and valid: %#', (source, sent, received) => {
    const [schema, document] = [compile(source), readJson(sent)];
    expect(schema.fillDefaults(document.value)).toBe(sent !== received);
    expect(JSON.stringify(document.value)).toBe(received);
    expect(schema.check(document)).toEqual([]);
  });

  test('are never shared between calls', () => {
    const schema = compile(fields({ tags: { default: [] } }));
    const [first, second] = [{}, {}];
    schema.fillDefaults(first);
    first.tags.push('mine');
    schema.fillDefaults(second);
    expect(second).toEqual({ tags: [] });
  });

  test('that break their own schema are warned of', () => {
    expect(compile(fields({ a: { minimum: 1, default: 0 } })).warnings).toEqual([
      '/properties/a has a default that breaks its own schema, so it is not filled in',
    ]);
  });

  test('change nothing that was sent, and nothing the second time', async () => {
    const schema = compile(fields({ a: { default: 1 }, b: { $ref: '#' } }, { additionalProperties: { items: one } }));
    const value = fc.dictionary(fc.constantFrom('a', 'b', 'c'), fc.jsonValue({ maxDepth: 3 }));
    await holds(
      fc.property(value, (sent) => {
        const filled = parseJson(JSON.stringify(sent));
        schema.fillDefaults(filled);
        expect(JSON.parse(JSON.stringify(filled))).toMatchObject({ a: 1, ...JSON.parse(JSON.stringify(sent)) });
        expect(schema.fillDefaults(filled)).toBe(false);
      }),
      300,
    );
  });
});

describe('secrets', () => {
  const secret = { type: 'string', writeOnly: true };
  const login = fields({ password: secret, user: {} });
  test.each([
    [login, { password: 'hunter2', user: 'u' }, { password: '[redacted]', user: 'u' }],
    [fields({ a: { format: 'password' } }), { a: 'hunter2' }, { a: '[redacted]' }],
    [login, { pasword: 'hunter2' }, { pasword: '[redacted]' }],
    [login, { password: ['hunter2'] }, { password: '[redacted]' }],
    [fields({ login }), { login: '{"password":"hunter2"}' }, { login: '[redacted]' }],
    [{ oneOf: [fields({ password: {} }), login] }, { password: 'hunter2' }, { password: '[redacted]' }],
    [{ patternProperties: { _key$: secret } }, { api_key: 'hunter2', n: 1 }, { api_key: '[redacted]', n: 1 }],
    [{ prefixItems: [{}, secret] }, ['u', 'hunter2'], ['u', '[redacted]']],
    [
      { $schema: DRAFT_07, items: { $ref: '#/definitions/a', writeOnly: true }, definitions: { a: {} } },
      ['hunter2'],
      ['[redacted]'],
    ],
  ])('are found and hidden, valid or not: %#', (source, value, redacted) => {
    const schema = compile(source);
    expect(schema.redact(value)).toEqual(redacted);
    expect(JSON.stringify(schema.secretsIn(value))).toContain('hunter2');
  });

  test('stay hidden under any nesting of keywords, and the value is left alone', async () => {
    const layers = [
      ([schema, value]) => [fields({ a: schema }), { a: value }],
      ([schema, value]) => [{ additionalProperties: schema }, { b: value }],
      ([schema, value]) => [{ unevaluatedProperties: schema }, { c: value }],
      ([schema, value]) => [{ items: schema }, [value]],
      ([schema, value]) => [{ contains: schema }, [value]],
      ([schema, value]) => [{ anyOf: [{ type: 'null' }, schema] }, value],
      ([schema, value]) => [{ allOf: [schema] }, value],
      ([schema, value]) => [{ if: false, else: schema }, value],
    ];
    await holds(
      fc.property(fc.array(fc.constantFrom(...layers), { maxLength: 6 }), (chosen) => {
        const [source, value] = chosen.reduce((inner, wrap) => wrap(inner), [secret, 'hunter2']);
        const [schema, text] = [compile(source), JSON.stringify(value)];
        expect(JSON.stringify(schema.redact(value))).toBe(text.replace('hunter2', '[redacted]'));
        expect(JSON.stringify(value)).toBe(text);
        expect(schema.check(documentOf(value))).toEqual([]);
      }),
      200,
    );
  });
});

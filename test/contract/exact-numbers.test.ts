import { Decimal } from 'decimal.js';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { documentOf, parseJson } from '../../src/contract/json.ts';
import { accepts, compile, holds, times } from './checking.ts';

const digits = fc.stringMatching(/^-?(0|[1-9]\d{0,20})(\.\d{1,20})?(e-?[0-3]?\d)?$/);

test('no number changes its value, and one that a double holds is a double', async () => {
  await holds(
    fc.property(
      fc.oneof(
        digits,
        fc.stringMatching(/^[1-9]\.\d{0,3}e-3[0-3]\d$/).map((n) => n.replace('.e', 'e')),
      ),
      (text) => {
        const value = parseJson(text);
        expect(new Decimal(JSON.stringify(value)).eq(text)).toBe(true);
        if (new Decimal(text).eq(Number(text)) && Math.abs(Number(text)) < 2 ** 53) expect(value).toBe(Number(text));
      },
    ),
    3000,
  );
});

test('bounds, integers and equality agree with decimal arithmetic', async () => {
  const neighbours = digits.chain((a) => fc.tuple(fc.constant(a), fc.oneof(digits, fc.constant(String(Number(a))))));
  await holds(
    fc.property(neighbours, ([limit, value]) => {
      const sign = new Decimal(value).cmp(limit);
      const keywords = ['minimum', 'exclusiveMaximum', 'const'].map((name) => `"${name}":{"${name}":${limit}}`);
      const schema = compile(
        `{"properties":{${keywords.join()},"whole":{"type":"integer"},"set":{"uniqueItems":true}}}`,
      );
      const passes = (key, text) => schema.check(documentOf(parseJson(`{"${key}":${text}}`))).length === 0;
      expect(['minimum', 'exclusiveMaximum', 'const', 'whole'].map((key) => passes(key, value))).toEqual([
        sign >= 0,
        sign < 0,
        sign === 0,
        new Decimal(value).isInteger(),
      ]);
      expect(passes('set', `[${limit},${value}]`)).toBe(sign !== 0);
    }),
    200,
  );
});

test('multipleOf is decimal, near zero and near a million', () => {
  const schema = compile({ items: { multipleOf: 0.0001 } });
  const values = times(20_000, (n) => Number(`${n % 2 ? n : 1e10 + n}e-4`));
  expect(schema.check(documentOf(values))).toEqual([]);
  expect(schema.check(documentOf([0.00035, 1000000.00011, 0.1 + 0.2]))).toHaveLength(3);
});

test('multipleOf agrees with integer arithmetic', async () => {
  const places = fc.nat(18);
  await holds(
    fc.property(
      fc.bigInt(1n, 50n),
      places,
      fc.bigInt(-(10n ** 17n), 10n ** 17n),
      fc.nat(17),
      places,
      (unit, a, n, cut, b) => {
        const value = n / 10n ** BigInt(cut);
        const isMultiple = (value * 10n ** BigInt(a)) % (unit * 10n ** BigInt(b)) === 0n;
        expect(accepts(`{"multipleOf":${unit}e-${a}}`, `${value}e-${b}`)).toBe(isMultiple);
      },
    ),
    300,
  );
});

test.each([
  ['{"maximum":9007199254740992}', '9007199254740993', false],
  ['{"enum":[9007199254740993]}', '9007199254740993', true],
  ['{"enum":[9007199254740993]}', '9007199254740992', false],
  ['{"multipleOf":2}', '9007199254740993', false],
  ['{"type":"object"}', '9007199254740993', false],
  ['{"required":["a"],"additionalProperties":false}', '9007199254740993', true],
  ['{"type":"number"}', '{"rawJSON":"1"}', false],
  ['{"type":"integer"}', '1.0000000000000000001', false],
  ['{"format":"int64"}', '9223372036854775807', true],
  ['{"format":"int64"}', '9223372036854775808', false],
  ['{"format":"int32"}', '2147483648', false],
  ['{"const":[1125899906842624,9007199254740993]}', '[1125899906842624,9007199254740993]', true],
  ['{"uniqueItems":true}', '[9007199254740993,1125899906842624,1125899906842624.5]', true],
  ['{"uniqueItems":true}', '[{"a":9007199254740993},{"a":9007199254740993.0}]', false],
])('%s accepts %s: %s', (schema, value, valid) => {
  expect(accepts(schema, value)).toBe(valid);
});

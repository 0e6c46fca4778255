import { randomUUID } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseWithBigInts, stringifyWithBigInts } from '../../src/contract/bigints.ts';

const SEEDED = { seed: 7, numRuns: 500 };
const stringify = (value: unknown) => stringifyWithBigInts(value, randomUUID());

test('any JSON, with any integer beside it, comes back as it was written', async () => {
  await fc.assert(
    fc.property(fc.jsonValue(), fc.bigInt(), (value, integer) => {
      const text = `[${JSON.stringify(value)},${integer}]`;
      expect(stringify(parseWithBigInts(text))).toBe(text);
    }),
    SEEDED,
  );
});

test('a double is accepted however another language prints it', async () => {
  await fc.assert(
    fc.property(
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      fc.integer({ min: 16, max: 40 }),
      (value, digits) => {
        expect(parseWithBigInts(value.toExponential(digits)) === value).toBe(true);
      },
    ),
    SEEDED,
  );
});

test.each([
  ['9007199254740991', 9007199254740991],
  ['9007199254740992', 9007199254740992n],
  ['-9007199254740993.00', -9007199254740993n],
  ['0.10000000000000001', 0.1],
  ['1.50000000000000000000', 1.5],
  ['0.00000000000000000000', 0],
  ['1e300', 1e300],
])('%s is read exactly', (text, value) => {
  expect(parseWithBigInts(text)).toBe(value);
});

test.each(['0.1234567890123456789', '9007199254740993.5', '9007199254740993e0', '1e999', '1e-999'])(
  '%s is refused, not rounded',
  (text) => {
    expect(() => parseWithBigInts(`{"amount":${text}}`)).toThrow('"amount" cannot be held without rounding');
  },
);

test.each([
  [Number.NaN],
  [-Infinity],
  [undefined],
  [() => 1],
  [new Map()],
  [new Date(Number.NaN)],
  [Promise.resolve()],
])('%s in an output is an error, not null', (value) => {
  expect(() => stringify({ list: [value] })).toThrow('at "0", which JSON cannot carry');
});

test('an undefined field is left out, and a Date is its ISO text', () => {
  expect(stringify({ note: undefined, at: new Date(0) })).toBe('{"at":"1970-01-01T00:00:00.000Z"}');
});

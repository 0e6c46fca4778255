import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { withinBudget } from '../../src/contract/budget.ts';
import { compilePattern } from '../../src/contract/pattern.ts';
import { faults, holds, soupOf, times } from './checking.ts';

const matches = (pattern, text) => withinBudget(text, () => compilePattern(pattern).test(text));

test.each([
  ['^a\\:b\\_$', 'a:b_', 'a\\:b_'],
  ['^[\\w-.]+$', 'a-b.c', 'a b'],
  ['^\\p{L}+$', 'é汉', 'a1'],
  ['^\\p{Letter}\\p{Script=Han}$', 'a汉', 'aa'],
  ['^[\\u4e00-\\u9fa5]+$', '汉字', 'u4e00'],
  ['^.$', '😀', '\r'],
  ['^\\S+$', 'a', 'a\u3000'],
  ['^a$', 'a', 'a\n'],
  ['^(?=.*\\d)(?!0).{3,}$', 'ab1', '0b1'],
  ['(?<!a)b', 'cb', 'ab'],
  ['^(a+)+$', 'a'.repeat(5000), `${'a'.repeat(5000)}!`],
])('%s tells a match from a miss', (pattern, match, miss) => {
  expect([matches(pattern, match), matches(pattern, miss)]).toEqual([true, false]);
});

test('a pattern that is taken matches what JavaScript matches', async () => {
  const pieces = [
    ...'ab.*+?|^$()'.split(''),
    '^',
    '\\.',
    '\\s',
    '\\S',
    '\\w',
    '\\d',
    '\\b',
    '[^a]',
    '[.\\s]',
    '[Aa]',
    '{1,2}',
  ];
  const texts = fc.array(soupOf('aabA1. \n\r\u00a0\u2028汉'.split(''), 4), { minLength: 8 });
  let compared = 0;
  await holds(
    fc.property(soupOf([...pieces, '^(?=a)', '^(?!b)', '(?<=a)', '(a|b)'], 5), texts, (pattern, samples) => {
      let native;
      try {
        native = new RegExp(pattern, 'u');
        compilePattern(pattern);
      } catch {
        return;
      }
      compared++;
      expect(samples.map((text) => matches(pattern, text))).toEqual(samples.map((text) => native.test(text)));
    }),
    3000,
  );
  expect(compared).toBeGreaterThan(1000);
});

test.each([
  ['^[A-Za-z0-9_-]{1,255}$', 'a-name-of-ordinary-length'],
  ['^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$', '123e4567-e89b-12d3-a456-426614174000'],
  ['^([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\\.)+[a-z]{2,63}$', 'www.mail.example.org'],
  ['^[\\p{L} .]{1,200}$', 'Señora Ñ. de la Peña'],
  ['^.{1,1000}$', 'one line of any text'],
])('the everyday pattern %s is affordable on a large input', (pattern, text) => {
  expect(
    faults(
      { items: { pattern } },
      times(50_000, () => text),
    ),
  ).toEqual([]);
});

test('a pattern with too many states is affordable only on short texts', () => {
  const schema = { pattern: 'a[ab]{200}c' };
  expect(faults(schema, `${'a'.repeat(1000)}c`)).toEqual([]);
  expect(faults(schema, `${'a'.repeat(100_000)}c`)).toEqual([expect.stringContaining('too much work')]);
});

import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileExpression, ExpressionError } from '../../src/contract/expression.ts';
import { parseJson } from '../../src/contract/json.ts';
import { holds, soupOf } from './checking.ts';

const compile = (source) => compileExpression(source, ['$', 'input']);
const scope = {
  input: { limit: 3 },
  $: parseJson(`{"rate": 0.2, "text": "0.2", "level": "low", "none": null, "ok": true, "id": 9007199254740993,
    "名字": "一😀", "a-b": 1, "empty": [], "list": [1, 2, 3], "mixed": [1, "a"],
    "rows": [{"n": 1, "tags": ["x"]}, {"n": 2, "deep": {"n": 3}}]}`),
};
/** A missing value or a mismatch fails an expression and its negation alike. */
const verdictOf = (source, values = scope) => {
  const [plain, negated] = [source, `!(${source})`].map((text) => compile(text).test(values));
  return plain === negated ? undefined : plain;
};

test.each([
  '$.rate >= 0.1 && $.rate <= 0.3',
  "['low','high'].includes($.level)",
  '0.1 + 0.2 == 0.3 && $.rate * 3 == 0.6 && 1 / 4 == .25 && 7 % 4 == 3 && -$.rate < 0',
  '$.id == 9007199254740993 && $.id - 1 == 9007199254740992 && $.id > 9007199254740992',
  '$.list.length == input.limit && $.list[-1] == 3 && $["a-b"] == 1',
  '$.名字.length == 2 && $.名字.startsWith("\\u4e00")',
  '$.list[1:] == [2, 3] && $.list[:-1] == [1, 2] && $.list[0:0].length == 0',
  '$.rows[*].n == [1, 2] && $.rows[0].*.length == 2',
  '$..n == [1, 2, 3] && $..nowhere.length == 0 && $..rawJSON.length == 0',
  '$.rows.every(row => $.list.some(n => n == row.n))',
  '$.empty.every(x => false)',
  '$.none == null && $.level != null',
  '$.ok || $.missing',
  '"a..b[*]".endsWith("[*]") && $.level.includes("ow") && "2026-01-31" < "2026-02-01"',
])('%s passes', (source) => expect(verdictOf(source)).toBe(true));

test.each(['$.rate > 0.3', "['high'].includes($.level)", '$.id == 9007199254740992', '$.empty.some(x => true)'])(
  '%s is false',
  (source) => expect(verdictOf(source)).toBe(false),
);

test.each([
  '$.text >= 0.1',
  '$.text != 0.2',
  '$.missing == null',
  '$.missing || true',
  '$.rate',
  '$.empty',
  '$.ok && 1',
  '$.level + "a" == "lowa"',
  '1 / 0 > 0',
  '$.list.includes("1")',
  '$.mixed.some(x => x > 0)',
  '$.rows[*].tags.length == 1',
  '$.constructor != null',
  '$.__proto__ != null',
  '$.id.rawJSON != null',
])('%s fails, and so does its negation', (source) => expect(verdictOf(source)).toBeUndefined());

test.each([
  [0, '0'],
  [false, 'false'],
  ['', '""'],
  [null, 'null'],
])('the root may be %j', ($, literal) => {
  expect(compile(`$ == ${literal}`).test({ $ })).toBe(true);
});

test.each([
  ['', 'Expected one condition'],
  ['$.a $.b', 'Expected one condition'],
  ['1 in $', 'Expected one condition'],
  ['typeof $', 'Expected one condition'],
  ['[1,,2].includes($)', 'Expected one condition'],
  ['$.a ? 1 : 2', 'Expected one condition'],
  ['$.a[', 'does not parse'],
  ['$.a = 1', 'does not parse'],
  ['$.a[?(@.b)]', 'does not parse'],
  ['$.a[input.b]', 'Brackets in a path'],
  ['$?.a', '"?." is not supported'],
  ['process.exit', 'Unknown name "process"'],
  ['$.constructor("a")', 'Unknown method "constructor"'],
  ['eval("1")', 'Only a method'],
  ['$.a & 1', 'The operator "&"'],
  ['$.every($.a)', 'takes an arrow function'],
  ['x => x', 'only inside every() or some()'],
  ['"\\x41" == $', 'Unknown escape'],
  ['1e999 > $', 'out of range'],
  [`${'!'.repeat(101)}$`, 'at most 100 levels'],
  ['['.repeat(4000), 'does not parse'],
  ['1'.repeat(4097), 'at most 4096 characters'],
])('expression %# is refused at registration', (source, message) => {
  expect(() => compile(source)).toThrow(message);
});

test('what a hook saw is listed by path', () => {
  const seen = compile('$.rows[*].n.includes(input.limit) || $.missing').observe(scope);
  expect(seen).toEqual({ '$.rows[*].n': [1, 2], 'input.limit': 3 });
});

test('any text is refused, or gives a verdict and leaves its values alone', async () => {
  const pieces = [
    ...'$$.[]()*:!-,"1'.split(''),
    '$',
    '..',
    '.n',
    '.rows',
    '[*]',
    ' == ',
    ' && ',
    '.every(x => ',
    'x',
    'this',
  ];
  const before = JSON.stringify(scope);
  let compiled = 0;
  await holds(
    fc.property(soupOf(pieces, 6), (tail) => {
      let expression;
      try {
        expression = compile(`$${tail}`);
      } catch (error) {
        return error instanceof ExpressionError;
      }
      compiled++;
      return typeof expression.test(scope) === 'boolean' && typeof expression.observe(scope) === 'object';
    }),
    10_000,
  );
  expect(compiled).toBeGreaterThan(500);
  expect(JSON.stringify(scope)).toBe(before);
});

test('arithmetic on integers of any size agrees with BigInt, precedence included', async () => {
  const number = fc.oneof(fc.bigInt(-9n, 9n), fc.bigInt(-(2n ** 70n), 2n ** 70n));
  await holds(
    fc.property(number, number, number, (a, b, c) => {
      const $ = parseJson(`[${a},${b},${c}]`);
      expect(verdictOf(`$[0] - $[1] * $[2] + $[0] == ${a - b * c + a}`, { $ })).toBe(true);
      expect(verdictOf('$[0] + 1 <= $[1]', { $ })).toBe(a < b);
      expect(verdictOf(`$[0] % $[1] == ${b && a % b}`, { $ })).toBe(b === 0n ? undefined : true);
    }),
  );
});

test('descent finds every value under a key, whatever the keys on the way', async () => {
  const keys = fc.constantFrom('n', '*', '..', '$', '^', '~', '', 'a,b', '0', '__proto__', '@null()', '?(a)');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.nat(),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(keys, tie('value'), { maxKeys: 3 }),
    ),
  }));
  await holds(
    fc.property(value, (inner) => {
      const text = JSON.stringify([inner]);
      expect(verdictOf(`$..n.length == ${text.split('"n":').length - 1}`, { $: parseJson(text) })).toBe(true);
    }),
  );
});

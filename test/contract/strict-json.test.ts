import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonicalJson, identityOf, jsonEqual } from '../../src/contract/canonical.ts';
import { JsonError, parseJson, readJson } from '../../src/contract/json.ts';
import { mapNumbers } from '../../src/contract/values.ts';
import { doubleOf } from '../../src/contract/numbers.ts';
import { holds, soupOf } from './checking.ts';

test.each([
  ['', 'Expected a value, but the text ends at line 1, column 1'],
  ['{"a":1,\n "a":2}', 'Duplicate key "a" at line 2, column 2'],
  ['{"a":1,"\\u0061":2}', 'Duplicate key "a"'],
  ['[{"a":{"b":1},"a":9007199254740993}]', 'Duplicate key "a"'],
  ['{"__proto__":1,"__proto__":2}', 'Duplicate key "__proto__"'],
  ['{"a":1,}', 'Expected a key in double quotes at line 1, column 8'],
  ["{'a':1}", 'Expected a key in double quotes'],
  ['{9007199254740993:1}', 'Expected a key in double quotes'],
  ['{"a" 1}', 'Expected ":"'],
  ['[1 2]', 'Expected "," or "]"'],
  ['{} // note', 'Unexpected text after the value'],
  ['[01]', 'Expected a value'],
  ['[NaN]', 'A number must be finite'],
  ['-Infinity', 'A number must be finite'],
  ['[1e999,0]', 'A number must be finite'],
  ['1e-401', 'an exponent within ±400'],
  [`0.${'1'.repeat(399)}`, 'at most 400 characters'],
  ['"a\nb"', 'Unescaped control character'],
  ['"C:\\data"', 'Invalid escape at line 1, column 4'],
  ['"open', 'Unclosed string'],
  [Buffer.from([...Buffer.from('["汉'), 0xff, 0x22, 0x5d]), 'Invalid UTF-8 at line 1, column 4'],
  [Buffer.from([0x22, 0xed, 0xa0, 0x80, 0x22]), 'Invalid UTF-8'],
  ['['.repeat(101) + ']'.repeat(101), 'Nested more than 100 levels deep at line 1, column 101'],
])('text %# is refused with its cause and place', (text, message) => {
  expect(() => readJson(text)).toThrow(message);
});

test('a fault never quotes a value', () => {
  expect(() => readJson('{"password": hunter2}')).toThrow(/^Expected a value at line 1, column 14$/);
});

test.each([
  '{"id":9007199254740993}',
  '[-9223372036854775809,0.10000000000000001,1e-400,1.5]',
  '{"__proto__":9007199254740993,"rawJSON":"1"}',
  '{"a:b":"c:\\"9007199254740993\\\\","[":"{"}',
  '['.repeat(100) + ']'.repeat(100),
])('text %# is written back unchanged', (text) => {
  expect(JSON.stringify(parseJson(text))).toBe(text);
  expect(JSON.stringify(parseJson(Buffer.from(`\uFEFF${text}\r\n`)))).toBe(text);
});

test('any JSON value reads as JSON.parse reads it, however it is indented', async () => {
  await holds(
    fc.property(fc.jsonValue({ stringUnit: 'binary' }), fc.constantFrom('', '\t', ' \r'), (value, indent) => {
      const text = JSON.stringify(value, undefined, indent);
      expect(JSON.stringify(parseJson(Buffer.from(text)), undefined, indent)).toBe(text);
    }),
  );
});

test("any text is either read as JSON.parse reads it, or refused for a reason that is JSON.parse's or a stated one", async () => {
  const pieces = [
    ...'{}[],:"\\-.e01 '.split(''),
    '"a"',
    '"a":',
    '"b":',
    'null',
    '9007199254740993',
    '1e999',
    '{"a":',
    '[1',
  ];
  let accepted = 0;
  await holds(
    fc.property(soupOf(pieces, 7), (text) => {
      const [strict, native] = [parseJson, JSON.parse].map((parse) => {
        try {
          return { value: parse(text) };
        } catch (error) {
          return { error };
        }
      });
      if (strict.error) {
        expect(strict.error).toBeInstanceOf(JsonError);
        if (!native.error) expect(strict.error.message).toMatch(/^(Duplicate key|A number must be finite)/);
      } else {
        accepted++;
        expect({ value: mapNumbers(strict.value, doubleOf) }).toEqual(native);
      }
    }),
    10_000,
  );
  expect(accepted).toBeGreaterThan(200);
});

test('a repeated key is found at any depth', async () => {
  const wrapped = fc.array(fc.constantFrom(['[0,', ']'], ['{"k":', ',"z":":"}']), { maxLength: 8 });
  await holds(
    fc.property(wrapped, fc.string(), fc.json(), (layers, key, value) => {
      const member = `${JSON.stringify(key)}:${value}`;
      const text = layers.reduce((inner, [open, close]) => open + inner + close, `{${member},${member}}`);
      expect(() => readJson(text)).toThrow('Duplicate key');
    }),
    300,
  );
});

test.each([
  ['{"a":1,"b":[2]}', '{"b":[2.0],"a":1e0}', true],
  ['1000000000000000000000', '1e21', true],
  ['9007199254740993', '9007199254740993.0', true],
  ['9007199254740993', '9007199254740992', false],
  ['9007199254740993', '{"rawJSON":"9007199254740993"}', false],
  ['[]', '{}', false],
  ['1', '"1"', false],
])('%s equals %s: %s', (a, b, same) => {
  expect(jsonEqual(parseJson(a), parseJson(b))).toBe(same);
  expect(identityOf(parseJson(a)) === identityOf(parseJson(b))).toBe(same);
});

test('canonical JSON sorts keys and keeps digits', () => {
  expect(canonicalJson(parseJson('{"b": 9007199254740993, "a": {"2": 0, "10": 0}}'))).toBe(
    '{"a":{"10":0,"2":0},"b":9007199254740993}',
  );
});

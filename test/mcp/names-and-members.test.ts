import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJson } from '../../src/contract/json.ts';
import { memberText, parseAround } from '../../src/gateway/mcp/json-member.ts';
import { toolNameOf } from '../../src/gateway/mcp/tool-names.ts';

const seeded = { seed: 7, numRuns: 500 };
const PATH = ['params', 'arguments'];

test('a name is the major version of the id, and never changes', () => {
  expect(toolNameOf('finance:calculate:apr:v2.1')).toBe('finance_calculate_apr_v2');
  expect(toolNameOf('a_b:c:d:v1.3')).toBe('a_b_c_d_v1_y0u233lgygaz');
});

test('different majors get different names, which every model API takes after a prefix', async () => {
  const part = fc.oneof(fc.stringMatching(/^[a1][a_-]{0,2}$/), fc.stringMatching(/^a{40}[ab_]{0,2}$/));
  const id = fc.tuple(part, part, part, fc.constantFrom('v1', 'v2')).map((parts) => parts.join(':'));
  const ids = new Set(await fc.sample(id, { ...seeded, numRuns: 5000 }));
  const names = [...ids].map(toolNameOf);
  expect(ids.size).toBeGreaterThan(1000);
  expect(new Set(names).size).toBe(ids.size);
  expect(names.filter((name) => !/^[a-z][\w-]{0,47}$/.test(name))).toEqual([]);
});

test('a member is found as it was written, whatever surrounds it', async () => {
  const json = fc.jsonValue({ maxDepth: 3, stringUnit: fc.constantFrom('"', '\\', '}', ']', ',', '{', 'é', '😀') });
  await fc.assert(
    fc.property(
      json,
      json,
      fc.constantFrom('', ' ', '\r\n\t'),
      fc.constantFrom('arguments', 'argum\\u0065nts'),
      (value, other, gap, key) => {
        const [text, decoy] = [JSON.stringify(value, null, gap), JSON.stringify({ params: { arguments: other } })];
        const params = `{"a":${decoy},${gap}"${key}"${gap}:${gap}${text}${gap},"z":1}`;
        const { rest, member } = parseAround(
          Buffer.from(`\ufeff${gap}{"x":${decoy}${gap},"params":${gap}${params}}`),
          PATH,
        );
        expect(member.toString()).toBe(text);
        expect(rest.params).toMatchObject({ arguments: null, z: 1 });
      },
    ),
    seeded,
  );
});

test('a damaged message is accepted in two parts only if it is accepted whole, and means the same', async () => {
  const whole = '{"id":1,"params":{"name":"a","arguments":{"k":["}",{"n":2}]},"z":0}}';
  const attempt = (read) => {
    try {
      return read();
    } catch {
      return 'refused';
    }
  };
  const inParts = (bytes) => {
    const { rest, member } = parseAround(bytes, PATH);
    if (member) rest.params.arguments = parseJson(member);
    else expect(rest.params?.arguments).toBeUndefined();
    return rest;
  };
  await fc.assert(
    fc.property(fc.nat(whole.length), fc.nat(3), fc.stringMatching(/^[{}[\]",:\\ 1]{0,3}$/), (at, cut, inserted) => {
      const bytes = Buffer.from(whole.slice(0, at) + inserted + whole.slice(at + cut));
      expect(attempt(() => inParts(bytes))).toEqual(attempt(() => parseJson(bytes)));
    }),
    { ...seeded, numRuns: 3000 },
  );
  expect(memberText(Buffer.from('{"params":[{"arguments":1}]}'), PATH)).toBeUndefined();
});

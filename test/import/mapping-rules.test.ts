import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatPath } from '../../src/api/located.ts';
import { parseResource } from '../../src/api/parse.ts';
import { namer } from '../../src/cli/import/names.ts';
import { RequestBuilder } from '../../src/invoke/adapters/http-request.ts';
import { admit } from '../../src/registry/admission.ts';
import { skill } from '../support/dev.ts';

const url = 'http://api.default.svc/v1';
const inputSchema = {
  type: 'object',
  required: ['id'],
  properties: { id: { type: 'string' }, sort: { type: 'string' } },
};
const good = { path: '/items/{{id}}', query: { sort: '{{sort}}' } };

function faultsOf(endpoint, spec) {
  const { resource } = parseResource(skill('api', { inputSchema, endpoint: { url, ...endpoint }, ...spec }));
  return admit(resource).map(({ path, message }) => `${formatPath(path)}: ${message}`);
}

test('a sound mapping is admitted', () => {
  expect(faultsOf({ http: good })).toEqual([]);
  expect(faultsOf({ http: { method: 'PUT', path: good.path } })).toEqual([]);
});

test.each([
  [{ path: 'items/{{id}}' }, /http\.path: must start with \//],
  [{ path: '/{{id}}/../admin' }, /http\.path: .*no \. or \.\. segment/],
  [{ path: '/{{id}}?all=1' }, /parameters under query/],
  [{ path: '/{{id}}/{sort}' }, /as \{\{name\}\}/],
  [{ path: '/{{id}}/{{sort}}' }, /cannot do without sort/],
  [{ query: { sort: '{{sorr}}' } }, /query\.sort: .*did you mean sort/],
  [{ query: { sort: '{{sort' } }, /does not close/],
  [{ query: {} }, /nothing sends the input's sort/],
  [{ separators: { tags: ',' } }, /tags is not in query/],
  [{ headers: { Host: '{{id}}' } }, /Host is set by the gateway/],
  [{ body: '{{id}}' }, /never sent with GET/],
  [{ method: 'POST', contentType: 'text/xml' }, /must be a JSON media type/],
])('the mapping %j is refused', (change, message) => {
  expect(faultsOf({ http: { ...good, ...change } })).toEqual([expect.stringMatching(message)]);
});

test.each([
  [{ mcp: { tool: 'a' }, http: good }, {}, /not both/],
  [{ url: `${url}/{{id}}`, http: good }, {}, /takes no template/],
  [{ mcp: { tool: 'a' }, headers: [{ name: 'Mcp-Session-Id', value: 'a' }] }, {}, /set by the gateway/],
  [{ mcp: { tool: 'a' } }, { inputSchema: { type: 'array' } }, /takes an object/],
  [{ http: good }, { inputSchema: { type: 'thing' } }, /^spec\.inputSchema/],
])('the endpoint %j is refused', (endpoint, spec, message) => {
  expect(faultsOf(endpoint, spec)).toEqual([expect.stringMatching(message)]);
});

test('any text reaches the API as that one value, or is refused', async () => {
  const builder = new RequestBuilder(new URL(url), { method: 'GET', ...good, path: '/items/{{id}}/tags' });
  const awkward = fc.string({
    unit: fc.constantFrom(...'./\\?#&=%2eE;@+ é\n'.split(''), '{{id}}', '😀'),
    maxLength: 6,
  });
  const holds = (id, sort) => {
    const leaves = id.split(/[/\\]/).some((part) => /^\.\.?(;|$)/.test(part)) || /^[/\\]*$/.test(id);
    if (leaves) {
      expect(() => builder.build({ id, sort })).toThrow(/part of a path/);
      return;
    }
    const sent = new URL(builder.build({ id, sort }).path, url);
    expect(sent.pathname.split('/').map(decodeURIComponent)).toEqual(['', 'v1', 'items', id, 'tags']);
    expect([...sent.searchParams]).toEqual([['sort', sort]]);
  };
  await fc.assert(fc.property(awkward, awkward, holds), { seed: 1, numRuns: 1000 });
});

test('any set of names gives valid, distinct Skills, whatever its order', async () => {
  const label = fc.string({ unit: fc.constantFrom('get', 'Get', '_', '-', '9', '天', 'x'.repeat(30)), maxLength: 4 });
  const holds = (labels) => {
    const [names, reversed] = [labels, labels.toReversed()].map((order) =>
      labels.map((each) => namer('shop', order)(each, each)),
    );
    expect(names).toEqual(reversed);
    expect(new Set(names.map(({ name }) => name)).size).toBe(labels.length);
    for (const { name, id } of names) {
      expect(name.length).toBeLessThan(64);
      expect(parseResource(skill(name, { id, endpoint: { url } })).faults).toBeUndefined();
    }
  };
  await fc.assert(fc.property(fc.uniqueArray(label), holds), { seed: 1 });
});

import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import express from 'express';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { loadWorkspace } from '../../src/cli/author/workspace.ts';
import { skill, skillgate, startDev } from '../support/dev.ts';
import { claimsOf, listen, scratch, secret, textOfFolder } from './support.ts';

const DOCUMENT = readFileSync(join(import.meta.dirname, 'shop.yaml'), 'utf8');
const BIG = '9007199254740993';
const root = scratch();
const dir = join(root, 'skills');
const seen = [];
let api, dev, imported, written;

function shop() {
  const app = express().use(express.text({ type: '*/*' }));
  app.get('/openapi.yaml', (_request, response) => response.send(DOCUMENT));
  app.use(({ method, url, headers, body }, _response, next) => {
    seen.push({ method, url, headers, body });
    next();
  });
  app.get('/api/shelves/:shelf/items', ({ params: { shelf } }, response) => {
    if (shelf === 'none') return response.status(404).json({ message: 'Not Found' });
    if (shelf === 'login') return response.send('<h1>Sign in</h1>');
    return response.json([shelf === 'drifted' ? { name: shelf } : { id: 1, name: shelf, size: null, parent: null }]);
  });
  app.post('/api/shelves/:shelf/items', (_request, response) => response.status(201).json({ id: 2, name: 'Cup' }));
  app.get('/api/report', (_request, response) =>
    response.type('text/csv; charset=iso-8859-1').send(Buffer.from('café,1', 'latin1')),
  );
  return app.use((_request, response) => response.status(204).end());
}

beforeAll(async () => {
  api = await listen(shop());
  imported = await skillgate(['import', 'openapi', `${api.origin}/openapi.yaml`, '--out', dir]);
  written = { text: textOfFolder(dir), ...(await loadWorkspace([dir])) };
  const rename = skill('rename', {
    endpoint: { url: `${api.origin}/api?v=2`, http: { method: 'PATCH', path: '/items/{{id}}' } },
  });
  writeFileSync(join(dir, 'secret.yaml'), JSON.stringify(secret('shop-credentials', { inheader: 'key-1' })));
  writeFileSync(join(dir, 'rename.yaml'), JSON.stringify(rename));
  dev = await startDev({ dir });
});

afterAll(async () => {
  await Promise.all([dev?.stop(), api.close()]);
  rmSync(root, { recursive: true });
});

describe('importing', () => {
  test('writes Skills that pass lint, with effects by method', () => {
    expect(written).toMatchObject({ faults: [], warnings: [] });
    expect(written.resources.map(({ resource: { spec } }) => [spec.id, spec.effects, spec.state])).toEqual([
      ['shop:add:item:v1', 'write', 'active'],
      ['shop:delete:items-by-id:v1', 'idempotent', 'deprecated'],
      ['shop:get:report:v1', 'none', 'active'],
      ['shop:list:items:v1', 'none', 'active'],
      ['shop:run:subscribe:v1', 'write', 'active'],
    ]);
    expect(written.text).toContain('The optional parameter theme is not offered');
    expect(written.text).not.toContain('key-in-an-example');
  });

  test('names what it leaves out, and the Secret to make', () => {
    expect(imported.code).toBe(1);
    expect(imported.stderr).toMatch(/Left out GET \/photo: .*common\.yaml.*bundle/);
    expect(imported.stderr).toMatch(/Left out PUT \/photo: .*multipart/);
    expect(imported.stderr).toMatch(/Left out DELETE \/photo: .*key in the URL/);
    expect(imported.stderr).toContain("generic shop-credentials --from-literal='inheader=KEY'");
  });

  test('reads a file with a BOM and CRLF alike, and replaces an edited file only when forced', async () => {
    const [file, out] = [join(root, 'saved.yaml'), join(root, 'again')];
    writeFileSync(file, `\ufeff${DOCUMENT.replaceAll('\n', '\r\n')}`);
    const run = (...flags) =>
      skillgate(['import', 'openapi', file, '--endpoint', `${api.origin}/api/`, '--out', out, ...flags]);
    await run();
    expect(textOfFolder(out)).toBe(written.text);

    writeFileSync(join(out, 'shop-get-report.yaml'), '# edited\n');
    expect(await run('--only', 'getR*')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('exists and differs'),
    });
    expect(textOfFolder(out)).toContain('# edited');
    expect(await run('--only', 'getR*', '--force')).toMatchObject({ code: 0 });
    expect(textOfFolder(out)).toBe(written.text);
  });
});

describe('calling', () => {
  const list = (input) => dev.call('shop:list:items:v1', input);

  test('sends path, query and header parameters, and signs the answer', async () => {
    const input = {
      shelf: 'a/b?c',
      limit: 5,
      tag: ['x&y=1', 'z'],
      fields: ['id', 'name'],
      filter_on: 'no',
      page: { size: 2 },
      'X-Tenant': 't',
    };
    const answer = await list(input);
    expect(answer).toMatchObject({ status: 200, body: [{ name: 'a/b?c' }] });
    expect(seen.at(-1)).toMatchObject({
      url: '/api/shelves/a%2Fb%3Fc/items?limit=5&tag=x%26y%3D1&tag=z&fields=id,name&filter%5Bon%5D=no&size=2',
      headers: { 'x-key': 'key-1', 'x-tenant': 't' },
      body: undefined,
    });
    expect(await claimsOf(dev, answer, input)).toMatchObject({ skill: 'shop:list:items:v1' });
  });

  test.each([
    [{ shelf: '..' }, '/shelf'],
    [{ shelf: 'a/../../admin' }, '/shelf'],
    [{ shelf: '' }, '/shelf'],
    [{ shelf: 'a', limit: 0 }, '/limit'],
    [{ shelf: 'a', 'X-Tenant': 'a\r\nX-Admin: 1' }, '/X-Tenant'],
    [{ shelf: 'a', fields: ['id,pin'] }, ''],
    [{ shelf: '\ud800' }, ''],
    [{ shelf: 'a', tag: Array(5000).fill('a') }, ''],
  ])('refuses bad input %# before the API sees it', async (input, pointer) => {
    const before = seen.length;
    expect((await list(input)).body).toMatchObject({ code: 'invalid_input', executed: 'no', errors: [{ pointer }] });
    expect(seen).toHaveLength(before);
  });

  test("a missing item is the caller's fault, and a wrong answer the skill's", async () => {
    expect((await list({ shelf: 'none' })).body).toMatchObject({ code: 'skill_rejected', detail: 'Not Found' });
    expect((await list({ shelf: 'drifted' })).body).toMatchObject({ code: 'invalid_output' });
    expect((await list({ shelf: 'login' })).body).toMatchObject({ code: 'invalid_output' });
  });

  test('a body needs no readOnly field, gains no default, and is checked at any depth', async () => {
    const add = (body) => dev.call('shop:add:item:v1', { shelf: 'a', body });
    const item = { name: 'Cup', pin: 'p-4711', size: null, parent: { name: 'Set', pin: 'p-4711' } };
    expect((await add(item)).body).toEqual({ id: 2, name: 'Cup' });
    expect(seen.at(-1)).toMatchObject({ body: JSON.stringify(item), headers: { 'content-type': 'application/json' } });
    expect((await add({ ...item, parent: { name: 5, pin: 'p-4711' } })).body).toMatchObject({ code: 'invalid_input' });
  });

  test('no content is {}, text is {text}, and a form is encoded', async () => {
    expect(await dev.call('shop:delete:items-by-id:v1', `{"id":${BIG}}`)).toMatchObject({ status: 200, text: '{}' });
    expect(seen.at(-1)).toMatchObject({ method: 'DELETE', url: `/api/items/${BIG}`, body: undefined });
    expect((await dev.call('shop:get:report:v1')).body).toEqual({ text: 'café,1' });
    await dev.call('shop:run:subscribe:v1', { body: { to: 'a+b@example.com', list: [1, 2] } });
    expect(seen.at(-1).body).toBe('to=a%2Bb%40example.com&list=1&list=2');
  });

  test('without a body template, the fields that are left are the body', async () => {
    await dev.call('rename', `{"id":7,"serial":${BIG},"name":"{{id}}"}`);
    expect(seen.at(-1)).toMatchObject({
      method: 'PATCH',
      url: '/api/items/7?v=2',
      body: `{"serial":${BIG},"name":"{{id}}"}`,
    });
  });
});

import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { loadManifests } from '../../src/api/manifests.ts';
import { folderWith, load, skillYaml } from './files.ts';

const clean = skillYaml();
const indented = clean.trimEnd().replaceAll('\n', '\n    ');

describe('a file as people save it gives the clean result', () => {
  test.each([
    ['a byte order mark', 'a.yaml', `\uFEFF${clean}`],
    ['CRLF', 'a.yml', clean.replaceAll('\n', '\r\n')],
    ['comments and empty documents', 'a.yaml', `# 注释\n---\n---\n${clean}# end\n---\n`],
    [
      'anchors',
      'a.yaml',
      clean.replace('inputSchema:', 'inputSchema: &s').replace('outputSchema: {type: object}', 'outputSchema: *s'),
    ],
    ['a merge', 'a.yaml', clean.replace('outputSchema: {', 'outputSchema: {<<: [{type: string}], ')],
    ['a List', 'a.yaml', `apiVersion: v1\nkind: List\nitems:\n  - ${indented}\n`],
    ['JSON with tabs', 'a.json', JSON.stringify(parse(clean), undefined, '\t')],
    [
      'fields without a value',
      'a.yaml',
      skillYaml('owner:\n  examples:').replace('{name: echo}', '{name: echo, labels: }'),
    ],
  ])('%s', async (_name, file, text) => {
    const [{ resources, messages }, expected] = [await load({ [file]: text }), await load({ 'a.yaml': clean })];
    expect(messages).toEqual([]);
    expect(resources.map(({ resource }) => resource)).toEqual([expected.resources[0]!.resource]);
  });

  test('with defaults filled in', async () => {
    const { resources } = await load({ 'a.yaml': clean });
    expect(resources[0]!.resource).toMatchObject({
      metadata: { namespace: 'default' },
      spec: { description: '重复输入', state: 'active', replicas: 1, sandbox: { memoryMb: 5 } },
    });
  });
});

test('other documents are passed over, and Secrets are decoded', async () => {
  const { specs, secrets, messages } = await load({
    'package.json': '{"name": "x", "version": "1.0.0"}',
    'tsconfig.json': '{ // a comment\n "a": 1, }',
    'kustomization.yaml': 'resources: [a.yaml]',
    'workflow.yaml': 'name: ci\non: push\nsteps: [{run: make}]',
    'theirs.yaml': 'apiVersion: example.com/v1\nkind: Skill\nspec: {on: 0755}',
    'secret.yaml': 'apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata: {a: aGk=, b: aGk=}\nstringData: {b: 密}',
    'node_modules/a.yaml': '{',
    '.hidden/a.yaml': '{',
    'deep/er/a.yaml': clean,
  });
  expect(messages).toEqual([]);
  expect(specs).toHaveLength(1);
  expect(secrets).toEqual([{ name: 's', namespace: 'default', data: { a: 'hi', b: '密' } }]);
});

test('a file is read once, however many paths and links lead to it', async () => {
  const folder = folderWith({ 'a.yaml': clean });
  symlinkSync(folder, join(folder, 'loop'));
  const { resources, faults } = await loadManifests([join(folder, 'a.yaml'), folder, join(folder, 'gone')]);
  expect(resources).toHaveLength(1);
  expect(faults).toMatchObject([{ file: join(folder, 'gone'), message: 'no such file or folder' }]);
});

describe('a fault names file, line and remedy, and spares other files', () => {
  const bomb = Array.from({ length: 12 }, (_, i) => `a${i + 1}: &a${i + 1} [${`*a${i},`.repeat(9)}]`).join('\n');
  test.each([
    [skillYaml('timeoutMS: 5'), 'a.yaml:10:3: spec.timeoutMS: unknown field; did you mean timeoutMs?'],
    [skillYaml('retry: {attempts: 2, wait: 1}'), 'a.yaml:10:24: spec.retry.wait: unknown field; use one of attempts'],
    [skillYaml('owner: 1.10'), 'a.yaml:10:3: spec.owner: must be text: put it in quotes'],
    [skillYaml('timeoutMs: 5s'), 'spec.timeoutMs: must be a number, without quotes or a unit'],
    [skillYaml('replicas: -1'), 'spec.replicas: must be at least 0'],
    [skillYaml('examples: [{name: a}]'), 'a.yaml:10:14: spec.examples[0].input: is required'],
    [skillYaml('endpoint: {url: "http://a"}'), 'a.yaml:4:1: spec: set exactly one of container, sandbox, endpoint'],
    [skillYaml('id: a:b:c:v2'), 'a.yaml:10:3: the key id appears twice'],
    [skillYaml('owner: *nobody'), 'a.yaml:10:10: no &nobody comes before this alias'],
    [skillYaml('podTemplate: {a: {{b}}}'), 'if this is a {{template}}, put it in quotes'],
    [skillYaml('podTemplate: &a {b: *a}'), 'an alias holds itself'],
    [clean.replaceAll('\n', '\r'), 'lines end in CR alone'],
    [clean.replace('kind: ', 'kind:\u00a0'), 'a.yaml:2:1: is not valid YAML: this line has a no-break'],
    [`\`\`\`yaml\n${clean}\`\`\`\n`, 'remove the Markdown fence'],
    [skillYaml('owner: a: b'), 'a.yaml:10:10: is not valid YAML'],
    [
      clean.replace('kind: Skill', 'kind: Skil'),
      'a.yaml:2:1: kind: is no kind of skillgate.dev/v1alpha1; did you mean Skill?',
    ],
    [clean.replace('skillgate.dev', 'skilgate.dev'), 'a.yaml:1:1: apiVersion: must be skillgate.dev/v1alpha1'],
    [clean.replace('skillgate.dev/v1alpha1', 'v1'), 'apiVersion: must be skillgate.dev/v1alpha1'],
    [clean.replace('{name: echo}', '{name: echo, namspace: a}'), 'did you mean namespace?'],
    [
      `kind: List\nitems:\n  - ${indented}\n      state: on`,
      'a.yaml:12:7: items[0].spec.state: kubectl reads on as true',
    ],
    [Buffer.from(`\uFEFF${clean}`, 'utf16le'), 'is not UTF-8 text'],
    [`a0: &a0 x\n${bomb}`, 'aliases make this file too large'],
    [`a: ${'['.repeat(200)}${']'.repeat(200)}`, 'is nested over 100 levels deep'],
    [Buffer.alloc(9 << 20, '#'), 'is larger than 8 MiB'],
  ])('%#', async (text, message) => {
    const { specs, messages } = await load({ 'a.yaml': text, 'b.yaml': skillYaml('', 'other') });
    expect(messages).toEqual([expect.stringContaining(message)]);
    expect(specs.map(({ id }) => id)).toEqual(['test:run:other:v1']);
  });
});

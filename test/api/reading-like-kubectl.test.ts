import { execFileSync } from 'node:child_process';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { exactNumber } from '../../src/api/json.ts';
import { readDocuments } from '../../src/api/yaml-documents.ts';
import { toYaml } from '../../src/api/yaml-text.ts';
import { parseJson } from '../../src/contract/json.ts';
import { load, skillYaml } from './files.ts';

const HEAD = 'apiVersion: skillgate.dev/v1alpha1\nkind: Skill\nmetadata: {name: a}\n';

function kubectlSpec(text: string): any {
  const args = ['label', '--local', '--filename', '-', 'a=b', '--output', 'json'];
  return (
    parseJson(execFileSync('kubectl', args, { input: text, env: { ...process.env, KUBECONFIG: '/dev/null' } })) as any
  ).spec;
}

function ourSpec(text: string) {
  const { documents, faults } = readDocuments('a.yaml', text);
  expect(faults).toEqual([]);
  return { spec: (documents[0]!.value as any).spec, doubts: documents[0]!.doubts };
}

const example = (input: string) => skillYaml(`examples: [{name: a, input: ${input}}]`);

test.each([
  [example('{on: 1}'), 'kubectl does not read the key on as text'],
  [example('{x: 1, y: 2}'), 'kubectl does not read the key y as text'],
  [example('{1.10: a}'), 'kubectl does not read the key 1.10 as text'],
  [example('[SE, NO]'), 'input[1]: kubectl reads NO as false'],
  [example('0755'), 'kubectl reads 0755 as 493'],
  [example('2024_01'), 'kubectl reads 2024_01 as a number'],
  [example('18446744073709551615'), 'kubectl cannot keep the digits'],
  [example('0.12345678901234567890'), 'kubectl cannot keep the digits'],
  [example('1e999'), 'kubectl cannot keep the digits'],
  [example('"a\u0085b"'), 'an unseen character in line 10 for a line end'],
  [example('.inf'), 'JSON has no .inf'],
  [example('!!binary aGk='), 'is not supported'],
  [example('{a: 1, <<: {a: 2}}'), 'move << above it'],
  [
    skillYaml().replace('{type: object}', '{default: null}'),
    'a.yaml:7:17: spec.inputSchema.default: kubectl apply drops this null',
  ],
])('what readers disagree on is refused: %#', async (text, message) => {
  const { specs, messages } = await load({ 'a.yaml': text });
  expect(messages).toEqual([expect.stringContaining(message)]);
  expect(specs).toEqual([]);
});

test('what is harmless is read as kubectl reads it', async () => {
  const text = skillYaml(`timeoutMs: 10_000
  requiresContext: yes
  podTemplate: {spec: {volumes: [{secret: {defaultMode: 0400}}]}}
  examples: [{name: a, input: {"on": 9007199254740993, 200: 2024-01-01, none: null, __proto__: 1:30}, output: null}]`);
  const { resources, specs, messages } = await load({ 'a.yaml': text });
  expect(messages).toEqual([]);
  expect(JSON.stringify(specs[0].examples)).toBe(
    '[{"name":"a","input":{"200":"2024-01-01","on":9007199254740993,"none":null,"__proto__":"1:30"},"output":null}]',
  );
  expect(resources[0]!.written.spec).toEqual(kubectlSpec(text));
});

const pieces = [
  ...'0 1 7 9 00 . _ e E + - x o b : ~ f y n on No null True 9007199254740993'.split(' '),
  '0x',
  '0b',
  '0o',
];
const word = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 5 }).map((parts) => parts.join(''));

test('an unquoted value or key is either doubted, or read as the real kubectl reads it', async () => {
  const words = [...new Set(await fc.sample(word, { seed: 1, numRuns: 4000 }))].filter(
    (text) => !/^-+$|:$|^\.\.\./.test(text),
  );
  const listOf = (lines: string[]) => `${HEAD}spec:\n${lines.map((line) => `  - ${line}\n`).join('')}`;
  const all = words.flatMap((text) => [text, `${text}: 1`]);
  const doubted = new Set(ourSpec(listOf(all)).doubts.map(({ path }) => path[1]));
  const trusted = all.filter((_line, index) => !doubted.has(index));
  expect(trusted.length).toBeGreaterThan(all.length / 2);
  const labelled = (spec: unknown[]) => spec.map((value, index) => `${trusted[index]} is ${JSON.stringify(value)}`);
  expect(labelled(ourSpec(listOf(trusted)).spec)).toEqual(labelled(kubectlSpec(listOf(trusted))));
});

test('what toYaml writes is read back unchanged, by Skillgate and by kubectl', async () => {
  const text = fc.oneof(
    word,
    fc.string(),
    fc.string({ unit: fc.constantFrom('a', ' ', '\n', '\t', '中', '\u0085', '\u2028', '\u007f', '<') }),
  );
  const value = fc.oneof(text, fc.integer(), fc.constantFrom(null, true, 0.1, 1e21, exactNumber('9007199254740993')));
  const spec = await fc.sample(
    fc.dictionary(
      text.filter((key) => key !== '<<'),
      value,
      { noNullPrototype: true },
    ),
    { seed: 2, numRuns: 300 },
  );
  const yaml = HEAD + toYaml({ spec });
  expect(ourSpec(yaml)).toEqual({ spec, doubts: [] });
  expect(kubectlSpec(yaml)).toEqual(spec);
});

import { expect, test } from 'vitest';
import { loadWorkspace } from '../../src/cli/author/workspace.ts';
import { load, skillYaml } from '../api/files.ts';

const CAPABILITY = `name: word_count
version: 2.1
input_schema: {type: object, required: [text], properties: {text: {type: string}}}
output_schema: {type: object, properties: {words: {type: integer}}}
`;
const chainOf = (name: string, skill: string, input = '{text: "{{body}}"}') =>
  `name: ${name}\nsteps:\n  - skill: ${skill}\n    input: ${input}\n    output_as: counted\n`;

test.each([
  [
    skillYaml().replace('{name: echo}', '{name: other}').replace(':v1\n', ':v1.0\n'),
    'b.yaml:5:3: spec.id: test:run:echo:v1.0 is also at a.yaml:5',
  ],
  [skillYaml().replace(':echo:', ':other:'), 'b.yaml:3:12: metadata.name: the Skill default/echo is also at a.yaml:3'],
  [
    skillYaml().replace('echo}', 'echo, namespace: b}').replace(':v1\n', ':v2\n'),
    'test:run:echo belongs to the namespace default',
  ],
  [
    skillYaml('examples: [{name: a, input: 5}]', 'other'),
    'b.yaml:10:24: spec.examples[0].input: example "a" breaks inputSchema',
  ],
])('a resource that a cluster would refuse is left out: %#', async (text, message) => {
  const { specs, messages } = await load({ 'a.yaml': skillYaml(), 'b.yaml': text }, loadWorkspace);
  expect(messages).toEqual([expect.stringContaining(message)]);
  expect(specs).toHaveLength(1);
});

test('a skill outside the files, and a plain file that cannot run, only warn', async () => {
  const folder = { 'a.yaml': skillYaml('dependencies: ["a:b:c:v1"]'), 'capability.yaml': CAPABILITY };
  const { messages, warnings } = (await load(folder, loadWorkspace)) as any;
  expect(messages).toEqual([]);
  expect(warnings.map(({ reason }: any) => reason)).toEqual(['DependencyMissing', 'NoWorkload']);
});

test('plain chains get their contracts, in whatever order they call each other', async () => {
  const { specs, messages } = await load(
    {
      'a.yaml': chainOf('outer', 'inner', '{body: "{{page}}"}'),
      'b.yaml': chainOf('inner', 'word_count'),
      'capability.yaml': CAPABILITY,
    },
    loadWorkspace,
  );
  expect(messages).toEqual([]);
  expect(specs.find(({ id }) => id === 'local:run:outer:v1')).toMatchObject({
    steps: [{ skill: 'local:run:inner:v1', outputAs: 'counted' }],
    inputSchema: { required: ['page'], properties: { page: { type: 'string' } } },
    outputSchema: { properties: { words: { type: 'integer' } } },
  });
});

test.each([
  [chainOf('loop', 'loop'), 'chain.yaml:3:5: steps[0].skill: loop is not among the valid files'],
  [
    chainOf('typo', 'word_count', '{text: 5}'),
    'chain.yaml:4:13: steps[0].input.text: is integer, but local:run:word_count:v2 takes string',
  ],
])('a fault in a plain chain is located: %#', async (text, message) => {
  const { specs, messages } = await load({ 'chain.yaml': text, 'capability.yaml': CAPABILITY }, loadWorkspace);
  expect(messages).toEqual([expect.stringContaining(message)]);
  expect(specs).toHaveLength(1);
});

import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parseJson } from '../../src/contract/json.ts';
import { admissionOf } from '../../src/controller/policy/intent.ts';
import { folderWith, load } from '../api/files.ts';
import { kubectl } from '../support/cluster.ts';

const NAMESPACE = `applying-${process.pid}`;
const inNamespace = (...args: string[]) => kubectl('--namespace', NAMESPACE, ...args);
const apply = (text: string, ...flags: string[]) =>
  inNamespace('apply', ...flags, '--filename', join(folderWith({ 'a.yaml': text }), 'a.yaml'));

/** The spec that the controller acts on. */
async function admitted(kind: string, name: string) {
  const { resource, trouble } = admissionOf(parseJson(await inNamespace('get', kind, name, '-o', 'json')) as any);
  expect(trouble).toBeUndefined();
  return resource.spec;
}

const manifest = (kind: string, name: string, fields: string) => `apiVersion: skillgate.dev/v1alpha1
kind: ${kind}
metadata: {name: ${name}}
spec:
  id: test:run:${name}:v1
  description: Echoes.
  ${kind === 'Skill' ? 'sandbox: {source: "export default (input) => input"}' : ''}
  ${fields}
`;

const exact = (last: number, more = '') => `inputSchema: {properties: {note: {}, id: {maximum: 900719925474099${last}}}}
  outputSchema: {anyOf: [{const: null}, {type: object}]}
  examples: [{name: a, input: {id: 9007199254740993${more}}, output: null}]`;
const steps = (note: string) => `inputSchema: {}
  outputSchema: {}
  steps: [{skill: "test:run:echo:v1", input: {id: 9007199254740993, note: ${note}}}]`;
const FILLED = `inputSchema: {properties: {a: {type: string}, b: {items: {type: string}}, c: {properties: {d: {}}}}}
  outputSchema: {type: object}
  podTemplate: {spec: {nodeSelector: {disk: ssd}}}
  fallback: {value: {cents: 1}}
  actions: {send: "mail:send:message:v1"}`;
const EMPTIED = `inputSchema: {properties: {a: {}, b: {items: {}}, c: {properties: {}}}}
  outputSchema: {}
  podTemplate: {spec: {nodeSelector: {}}}
  fallback: {value: {}}
  actions: {}`;

beforeAll(() => kubectl('create', 'namespace', NAMESPACE));
afterAll(() => kubectl('delete', 'namespace', '--wait=false', NAMESPACE));

test.each(
  ['false', 'true'].flatMap((serverSide) => [
    ['exact', serverSide, 'Skill', [exact(3), exact(5), exact(5, ', note: null')]],
    ['template', serverSide, 'SkillChain', [steps('text'), steps('null')]],
    ['emptied', serverSide, 'Skill', [FILLED, EMPTIED]],
  ]),
)('the controller reads each edit as dev does: %s, --server-side=%s', async (label, serverSide, kind, edits) => {
  const name = `${label}-${serverSide}`;
  for (const fields of edits) {
    const text = manifest(kind, name, fields);
    await apply(text, `--server-side=${serverSide}`);
    expect([await admitted(kind, name)]).toEqual((await load({ 'a.yaml': text })).specs);
  }
});

test('a later edit wins over what was last applied, and the rest stays whole', async () => {
  await apply(manifest('Skill', 'edited', exact(3, ', note: null')));
  const spec = { examples: [{ name: 'a', input: { id: 1 } }], inputSchema: { properties: { id: { maximum: 5 } } } };
  await inNamespace('patch', 'skill', 'edited', '--type', 'merge', '--patch', JSON.stringify({ spec }));
  const { examples, inputSchema, outputSchema } = await admitted('Skill', 'edited');
  expect([examples, inputSchema.properties.id]).toEqual([spec.examples, { maximum: 5 }]);
  expect(outputSchema.anyOf[0]).toEqual({ const: null });
});

test('a schema left blank in a new Skill is refused, not read as an open one', async () => {
  await apply(manifest('Skill', 'blank', 'inputSchema: {}\n  outputSchema:'), '--server-side');
  await expect(admitted('Skill', 'blank')).rejects.toThrow('InvalidSpec');
});

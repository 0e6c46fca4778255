import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { loadManifests } from '../../src/api/manifests.ts';
import { parseResource } from '../../src/api/parse.ts';
import { parseJson } from '../../src/contract/json.ts';
import { folderWith, load, skillYaml } from '../api/files.ts';
import { kubectl } from '../support/cluster.ts';

const NAMESPACE = `crds-${process.pid}`;
const inNamespace = (...args: string[]) => kubectl('--namespace', NAMESPACE, ...args);
const apply = (text: string, ...flags: string[]) =>
  inNamespace('apply', ...flags, '--filename', join(folderWith({ 'a.yaml': text }), 'a.yaml'));
const fetched = async (...args: string[]) => parseJson(await kubectl('get', '--output', 'json', ...args)) as any;
const grantYaml = (subject: string) =>
  `apiVersion: skillgate.dev/v1alpha1\nkind: SkillGrant\nmetadata: {name: g}\nspec: {skills: ["*"], subjects: [${subject}]}`;

beforeAll(() => kubectl('create', 'namespace', NAMESPACE));
afterAll(() => kubectl('delete', 'namespace', '--wait=false', '--ignore-not-found', NAMESPACE, 'skills-examples'));

const exacting = (value: string) => `timeoutMs: 1_000
  requiresContext: yes
  examples: [{name: a, input: {id: 9007199254740993, v: ${value}, "on": 1.5}, output: ${value}}, {name: b, input: text}]`;

test.each([
  ['a first apply', skillYaml(`${exacting('0')}\n  owner:`), [], 1],
  ['a server-side update', skillYaml(exacting('null')), ['--server-side'], 2],
])('a manifest comes back from the API server as `dev` reads it, after %s', async (_, text, flags, generation) => {
  await inNamespace('delete', 'skill', 'echo', '--ignore-not-found');
  if (generation > 1) await apply(skillYaml(), ...flags);
  await apply(text, ...flags);
  const stored = await fetched('--namespace', NAMESPACE, 'skill', 'echo');
  const [local] = (await load({ 'a.yaml': text })).specs;
  expect(stored.status).toEqual({ observedGeneration: -1 });
  expect(stored.spec).toEqual(local);
  expect(parseResource(stored)).toMatchObject({ resource: { spec: local, metadata: { generation } } });
});

test.each([
  [skillYaml('endpoint: {url: "http://a"}'), 'set exactly one of container, sandbox, endpoint'],
  [skillYaml('replica: 2'), 'unknown field'],
  [skillYaml('timeoutMs: 0'), 'spec.timeoutMs'],
  [skillYaml().replace(':v1\n', '\n'), 'spec.id'],
  [grantYaml('{namespace: a, agent: b}'), 'set exactly one of serviceAccount'],
  [grantYaml('{group: admins}'), 'set issuer together with subject or group'],
])('the API server and lint refuse alike: %#', async (text, message) => {
  await expect(apply(text.replace('{name: echo}', '{name: bad}'))).rejects.toThrow(message);
  expect((await load({ 'a.yaml': text })).messages).toEqual([expect.stringContaining(message)]);
});

test('kubectl can scale, list and explain a Skill', async () => {
  await apply(skillYaml('', 'shown'));
  await inNamespace('scale', 'skill', 'shown', '--replicas', '3');
  const condition = {
    type: 'Ready',
    status: 'True',
    reason: 'Published',
    message: '',
    lastTransitionTime: '2027-01-01T00:00:00Z',
  };
  const patch = JSON.stringify({ status: { examples: '2/2', readyReplicas: 3, conditions: [condition] } });
  await inNamespace('patch', 'skill', 'shown', '--subresource', 'status', '--type', 'merge', '--patch', patch);

  expect((await fetched('--namespace', NAMESPACE, 'skill', 'shown')).spec.replicas).toBe(3);
  expect((await inNamespace('get', 'skill', 'shown')).replaceAll(/ +/g, ' ')).toContain(
    'NAME ID READY EXAMPLES REPLICAS ROLLOUT REASON AGE\nshown test:run:shown:v1 True 2/2 3 Published',
  );
  await expect
    .poll(() => kubectl('explain', 'skill.spec.sandbox.memoryMb'), { timeout: 30_000 })
    .toContain('The memory that one call may use.');
});

test('the examples apply, and mean in the cluster what they mean on disk', async () => {
  await kubectl('apply', '--kustomize', 'skills-examples');
  await kubectl('apply', ...['weather', 'mail', 'python'].flatMap((name) => ['--filename', `skills-examples/${name}`]));
  const specsByName = (resources: any[]) =>
    Object.fromEntries(resources.map(({ metadata, spec }) => [metadata.name, spec]));
  const local = (await loadManifests(['skills-examples'])).resources.filter(({ format }) => !format);
  const { items } = await fetched('--namespace', 'skills-examples', 'skills,skillchains,skillgrants');
  expect(specsByName(items)).toEqual(specsByName(local.map(({ resource }) => resource)));
});

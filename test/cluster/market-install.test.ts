import { afterAll, expect, test } from 'vitest';
import { TYPES } from '../../src/kube/objects.ts';
import { folders, packagedSkill, packageFiles } from '../market/packages.ts';
import {
  adminClient,
  adminKubeconfig,
  allow,
  createNamespace,
  eventually,
  kubectl,
  serviceAccount,
} from '../support/cluster.ts';
import { skillgate } from '../support/dev.ts';

const client = await adminClient();
afterAll(() => client.close());

const relay = {
  ...packagedSkill('relay', { sandbox: undefined, steps: [{ skill: 'test:run:base:v1' }] }),
  kind: 'SkillChain',
};
const exact = { properties: { id: { maximum: JSON.rawJSON('9007199254740993') } } };

const cwd = folders()(
  packageFiles(
    { name: 'base', resources: [packagedSkill('base', { inputSchema: exact })] },
    { name: 'base', version: '2.0.0', resources: [packagedSkill('base', { owner: 'new' }), packagedSkill('extra')] },
    { name: 'app', dependencies: { base: '^1' }, resources: [packagedSkill('app', { owner: 'old' }), relay] },
    { name: 'app', version: '2.0.0', dependencies: { base: '^2' } },
  ),
);

const install = (file, flags, KUBECONFIG = adminKubeconfig()) =>
  skillgate(['install', file, '--trust', 'trusted.pub', ...flags], {
    cwd,
    env: { KUBECONFIG, SKILLGATE_URL: undefined },
  });

async function contents(namespace) {
  const lists = await Promise.all([TYPES.Skill, TYPES.SkillChain].map((type) => client.list(type, { namespace })));
  const items = lists.flatMap((list) => list.items);
  return Object.fromEntries(
    items.map(({ metadata: { name, labels, annotations }, spec }) => [name, { labels, annotations, spec }]),
  );
}

test("it installs in the context's namespace, upgrades, and restores a dependency's missing skill", async () => {
  const namespace = await createNamespace(client, 'market');
  const kubeconfig = adminKubeconfig();
  await kubectl('--kubeconfig', kubeconfig, 'config', 'set-context', '--current', '--namespace', namespace);
  expect(await install('app-1.0.0.spkg', [], kubeconfig)).toMatchObject({ code: 0, stderr: '' });
  const first = await contents(namespace);
  expect(Object.keys(first)).toEqual(['app', 'base', 'relay']);
  expect(JSON.stringify(first.base.spec)).toContain('9007199254740993');

  const tuning = { metadata: { labels: { team: 'mine' } }, spec: { replicas: 3 } };
  await client.patch({ ...TYPES.Skill, metadata: { name: 'base', namespace } }, tuning);
  const alone = await install('base-2.0.0.spkg', ['-n', namespace]);
  expect(alone.stderr).toContain('VersionConflict: the installed app@1.0.0 needs base@^1');
  expect((await install('app-2.0.0.spkg', ['-n', namespace])).stdout).toMatch(/upgrade base@2[^]*- +skillchain\/relay/);
  const second = await contents(namespace);
  expect(Object.keys(second)).toEqual(['app', 'base', 'extra']);
  expect(second.app.spec.owner).toBeUndefined();
  expect(second.base).toMatchObject({ labels: { team: 'mine' }, spec: { owner: 'new', replicas: 3 } });
  expect(second.base.spec.inputSchema).toEqual({});

  await client.delete({ ...TYPES.Skill, metadata: { name: 'extra', namespace } });
  expect((await install('app-2.0.0.spkg', ['-n', namespace])).stdout).toMatch(/keep app@2.0.0\nreinstall base@2/);
  expect(await contents(namespace)).toEqual(second);
});

test('it does not overwrite a skill that is from no package', async () => {
  const namespace = await createNamespace(client, 'market');
  await client.create({ ...packagedSkill('app'), metadata: { name: 'app', namespace } });
  const before = await contents(namespace);
  expect((await install('app-1.0.0.spkg', ['-n', namespace])).stderr).toContain('ResourceConflict');
  expect(await contents(namespace)).toEqual(before);
});

test('a user who may write only part of it writes none', async () => {
  const namespace = await createNamespace(client, 'market');
  const user = await serviceAccount(client, namespace, 'user');
  const rules = [
    { apiGroups: ['skillgate.dev'], resources: ['skills'], verbs: ['create', 'patch'] },
    { apiGroups: ['skillgate.dev'], resources: ['skills', 'skillchains'], verbs: ['list'] },
  ];
  await allow(client, user, rules, namespace);
  const { code, stderr } = await install('app-1.0.0.spkg', ['-n', namespace], await user.kubeconfig());
  expect([code, stderr]).toEqual([1, expect.stringContaining('cannot create resource "skillchains"')]);
  expect(await contents(namespace)).toEqual({});
});

test('a refusal that no dry run foresaw undoes the writes before it', async () => {
  const namespace = await createNamespace(client, 'market');
  await install('app-1.0.0.spkg', ['-n', namespace]);
  const before = await contents(namespace);

  const admission = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name: namespace } };
  const matchConstraints = {
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    resourceRules: [
      { apiGroups: ['skillgate.dev'], apiVersions: ['*'], resources: ['skills'], operations: ['UPDATE'] },
    ],
  };
  const validations = [{ expression: "request.dryRun || object.metadata.name != 'app'", message: 'frozen' }];
  await client.create({ ...admission, kind: 'ValidatingAdmissionPolicy', spec: { matchConstraints, validations } });
  const binding = { policyName: namespace, validationActions: ['Deny'] };
  await client.create({ ...admission, kind: 'ValidatingAdmissionPolicyBinding', spec: binding });
  const app = { ...TYPES.Skill, metadata: { name: 'app', namespace } };
  await eventually(() => client.patch(app, {}).then(() => '', String)).toContain('frozen');

  expect((await install('app-2.0.0.spkg', ['-n', namespace])).stderr).toMatch(/frozen\nNothing was installed/);
  expect(await contents(namespace)).toEqual(before);
  // Written, then written back.
  expect((await client.get(TYPES.Skill, namespace, 'base')).metadata.generation).toBe(3);
});

import { describe, expect, test } from 'vitest';
import { ANNOTATIONS, LABELS, MAX_NAME_LENGTH } from '../../src/api/names.ts';
import { TYPES } from '../../src/kube/objects.ts';
import { eventually, kubectl } from '../support/cluster.ts';
import { idOf } from '../support/dev.ts';
import { stage } from './support/stage.ts';
import { summaryOf } from './support/status.ts';

const s = await stage(() => [
  '--image=example/skillgate:1',
  '--metrics-peer={"podSelector":{"matchLabels":{"app":"prometheus"}}}',
]);

const podOf = (deployment) => deployment.spec.template.spec;
const waiting = (reason, message = '') => ({ state: { waiting: { reason, message } } });
const running = (digest) => ({ ready: true, imageID: `example/skill@sha256:${digest}`, state: { running: {} } });
const withImage = (name, tag, spec = {}, metadata = {}) =>
  s.container(name, { container: { image: `example/skill:${tag}` }, ...spec }, metadata);

describe('pods', () => {
  test('are restricted, get no token and no service links, and admit only the gateway and Prometheus', async () => {
    const skill = s.container('plain', {
      podTemplate: { spec: { containers: [{ name: 'helper', image: 'example/helper:1' }] } },
    });
    const deployment = await s.deploy(skill);
    await s.reportPod(deployment, running('aa'));

    const pod = podOf(deployment);
    expect(pod).toMatchObject({ automountServiceAccountToken: false, enableServiceLinks: false });
    expect(pod.containers[0].readinessProbe.httpGet.path).toBe('/healthz');
    expect(pod.terminationGracePeriodSeconds).toBeGreaterThan(pod.containers[0].lifecycle.preStop.sleep.seconds + 2);
    const [policy] = await s.owned(TYPES.NetworkPolicy, skill);
    expect(policy.spec.ingress.map(({ from }) => from)).toMatchObject([
      [
        {
          namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': s.home } },
          podSelector: { matchLabels: { 'app.kubernetes.io/component': 'gateway' } },
        },
      ],
      [{ podSelector: { matchLabels: { app: 'prometheus' } } }],
    ]);
    expect(await s.call('plain', { a: 1 })).toEqual({ status: 200, body: { a: 1 } });
  });

  test("of a sandbox run Skillgate's image, with the source beside it", async () => {
    const source = 'export default () => ({ text: "$(HOME) 你好" })';
    const deployment = await s.deploy(s.container('boxed', { container: undefined, sandbox: { source } }));
    await s.reportPod(deployment, running('aa'));
    expect(podOf(deployment).containers[0].image).toBe('example/skillgate:1');
    expect(Object.values(deployment.spec.template.metadata.annotations)).toContain(source);
  });

  test('keep a scale of 4 through a new image, which takes over only with as many', async () => {
    const old = await s.deploy(withImage('scaled', 1), () => ({ image: 1 }));
    await kubectl('scale', 'skill/scaled', '--replicas=4', '--namespace', s.team);
    await eventually(async () => (await s.read(old)).spec.replicas).toBe(4);
    await s.setReady(old, 4);
    await s.reaches(withImage('scaled', 1), 'Published', { readyReplicas: 4 });

    const skill = await s.apply(withImage('scaled', 2, { examples: [{ name: 'any', input: {} }] }));
    const next = await s.candidateOf(skill);
    expect(next.spec.replicas).toBe(4);
    await s.runPods({ ...next, spec: { replicas: 1 } }, () => ({ image: 2 }));
    await s.reaches(skill, 'PodsNotReady', { examples: '1/1' });
    expect([(await s.call('scaled')).body, (await s.read(old)).spec.replicas]).toEqual([{ image: 1 }, 4]);

    await s.setReady(next, 4);
    await s.reaches(skill, 'Published');
    expect((await s.call('scaled')).body).toEqual({ image: 2 });
    for (const type of [TYPES.Deployment, TYPES.Service, TYPES.NetworkPolicy]) {
      await eventually(() => s.owned(type, skill)).toMatchObject([{ metadata: { name: next.metadata.name } }]);
    }
  });

  test.each([
    [
      'env',
      [
        { name: 'A', value: '1' },
        { name: 'B', value: '2' },
      ],
      [{ name: 'A', value: '1' }],
    ],
    ['args', ['a', 'b'], ['a']],
    ['command', ['a', 'b'], ['a']],
    ['envFrom', [{ secretRef: { name: 'a' } }], [{ secretRef: { name: 'b' } }]],
    ['resources', { limits: { cpu: '1' } }, { requests: { cpu: '2' } }],
  ])('follow %s as it is set, changed and removed', async (field, ...values) => {
    const unset = { env: [{ name: 'PORT', value: '8080' }], resources: {} }[field];
    for (const value of [...values, undefined]) {
      const skill = await s.apply(
        s.container(field.toLowerCase(), { container: { image: 'example/skill:1', [field]: value } }),
      );
      const expected = field === 'env' ? [unset, value ?? []].flat() : (value ?? unset);
      expect(podOf(await s.candidateOf(skill)).containers[0][field]).toEqual(expected);
    }
  });

  test('roll when the restart annotation changes, and not for an edit of settings or labels', async () => {
    const first = await s.deploy(s.container('rolled'));
    const edited = [{ description: 'Another.', owner: 'Us' }, { labels: { tier: 'gold' } }] as const;
    expect(await s.publish(s.container('rolled', ...edited))).toMatchObject({ servingRevision: first.metadata.name });
    expect((await s.read(first)).metadata.generation).toBe(first.metadata.generation);
    const second = await s.deploy(
      s.container('rolled', edited[0], { annotations: { [ANNOTATIONS.restartedAt]: 'now' } }),
    );
    expect(second.metadata.name).not.toBe(first.metadata.name);
  });

  test("are selected without the author's labels, so labels and version can change", async () => {
    for (const minor of [1, 2]) {
      const labels = { release: `r${minor}` };
      const spec = { id: `${idOf('selected')}.${minor}`, podTemplate: { metadata: { labels } } };
      const deployment = await s.deploy(s.container('selected', spec, { labels }));
      expect(Object.keys(deployment.spec.selector.matchLabels)).toEqual([LABELS.revision, LABELS.skill]);
      expect(deployment.spec.template.metadata.labels).toMatchObject(labels);
    }
  });

  test('get valid and distinct names from any name that a Skill may have', async () => {
    await expect(s.apply(s.container('b'.repeat(253), { id: idOf('long') }))).rejects.toThrow(
      /metadata.name: Too long/,
    );
    const names = [
      'a'.repeat(63),
      'b'.repeat(MAX_NAME_LENGTH),
      '3d-render',
      'weather.v1',
      'weather-v1',
      `${'c'.repeat(70)}1`,
      `${'c'.repeat(70)}2`,
    ];
    const deployments = await Promise.all(
      names.map((name, index) => s.deploy(s.container(name, { id: idOf(`named${index}`) }))),
    );
    expect(new Set(deployments.map(({ metadata }) => metadata.name)).size).toBe(names.length);
    expect(new Set(deployments.map(({ metadata }) => metadata.labels[LABELS.skill])).size).toBe(names.length);
  });

  test('get their Deployment back when it is edited or deleted by hand', async () => {
    const deployment = await s.deploy(s.container('tampered'));
    await kubectl(
      'set',
      'image',
      `deployment/${deployment.metadata.name}`,
      'skill=example/other:1',
      '--namespace',
      s.team,
    );
    await eventually(async () => podOf(await s.read(deployment)).containers[0].image).toBe('example/skill:1');
    await s.admin.delete(deployment);
    await eventually(async () => podOf(await s.read(deployment))).toEqual(podOf(deployment));
  });
});

describe('status', () => {
  test('names a first image that cannot be pulled, and calls get a 503', async () => {
    const skill = await s.apply(s.container('unpullable'));
    const deployment = await s.candidateOf(skill);
    await s.reaches(skill, 'PodsNotReady', { state: 'progressing' });
    await s.reportPod(deployment, waiting('ErrImagePull'));
    await s.reaches(skill, 'ImagePullBackOff', {
      state: 'stalled',
      message: expect.stringContaining('example/skill:1'),
    });
    await eventually(() => s.call('unpullable')).toMatchObject({ status: 503, body: { code: 'skill_unavailable' } });
  });

  test('shows a stuck rollout, in which old pods keep the old schema and tightening applies at once', async () => {
    const old = await s.deploy(withImage('stuck', 1));
    const spec = { outputSchema: { required: ['fresh'] } };
    const skill = await s.apply(withImage('stuck', 2, spec));
    await s.reportPod(await s.candidateOf(skill), waiting('ImagePullBackOff'));
    await s.reaches(skill, 'ImagePullBackOff', {
      message: expect.stringContaining(`${old.metadata.name} still serves`),
    });
    expect((await s.call('stuck')).status).toBe(200);

    await s.apply(withImage('stuck', 2, { ...spec, requiredPermissions: ['secret:read'] }));
    await eventually(async () => (await s.call('stuck')).status).toBe(403);
    await s.apply(withImage('stuck', 2, { ...spec, state: 'disabled' }));
    await eventually(async () => (await s.call('stuck')).body.code).toBe('skill_disabled');
  });

  test('names a missing Secret, and turns Ready with no edit once the pod starts', async () => {
    const skill = await s.apply(
      s.container('needy', { container: { image: 'example/skill:1', envFrom: [{ secretRef: { name: 'key' } }] } }),
    );
    const deployment = await s.candidateOf(skill);
    await s.reportPod(deployment, waiting('CreateContainerConfigError', 'secret "key" not found'));
    await s.reaches(skill, 'CreateContainerConfigError', { message: expect.stringContaining('secret "key"') });
    await s.reportPod(deployment, running('aa'));
    await s.runPods(deployment);
    await s.reaches(skill, 'Published', { imageDigest: 'sha256:aa' });

    await s.reportPod(deployment, running('bb'));
    await s.reaches(skill, 'Published', { imageDigest: 'sha256:aa', warning: 'ImageDrift' });
  });

  test('follows pods that go and come back', async () => {
    const skill = s.container('flaky');
    const deployment = await s.deploy(skill);
    await s.setReady(deployment, 0);
    await s.reaches(skill, 'PodsNotReady');
    await s.setReady(deployment, 1);
    await s.reaches(skill, 'Published');
    await s.apply(s.container('flaky', { replicas: 0 }));
    await s.reaches(skill, 'NoReplicas', { state: 'idle' });
  });

  test("reports someone else's Service of the same name, which is left alone even on deletion", async () => {
    const probe = await s.apply(s.container('clash', { id: idOf('clash') }));
    const { name } = (await s.candidateOf(probe)).metadata;
    await s.admin.delete(probe);
    for (const type of [TYPES.Service, TYPES.Deployment])
      await s.admin.delete({ ...type, metadata: { namespace: s.team, name } });
    const service = await s.admin.create({
      ...TYPES.Service,
      metadata: { namespace: s.team, name },
      spec: { ports: [{ port: 1 }] },
    });

    const skill = await s.apply(s.container('clash'));
    await s.reaches(skill, 'NameConflict', { state: 'stalled' });
    expect((await s.call('clash')).status).not.toBe(200);
    await s.admin.delete(skill);
    await eventually(async () => (await s.call('clash')).status).toBe(404);
    expect(await s.read(service)).toEqual(service);
  });

  test('quotes the API server when it refuses a pod template', async () => {
    const skill = await s.apply(s.container('misspelt', { podTemplate: { spec: { toleration: [] } } }));
    await s.reaches(skill, 'ObjectRefused', { message: expect.stringContaining('toleration') });
  });
});

test('a settled cluster sees no writes, whatever others add, over 10 resyncs and a restart', async () => {
  const skill = s.container('everything', {
    displayName: 'Everything',
    knownLimits: ['None.'],
    retry: { attempts: 2 },
    costEstimate: 0.5,
    replicas: 2,
    examples: [{ name: 'one', input: { a: null } }],
    container: {
      image: 'example/skill:1',
      port: 9000,
      command: ['run'],
      args: [],
      env: [
        { name: 'EMPTY', value: '' },
        { name: 'POD', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } },
      ],
      envFrom: [{ configMapRef: { name: 'settings' } }],
      resources: { requests: { cpu: '0.5', memory: '1024Mi' }, limits: { cpu: 1 } },
    },
    podTemplate: {
      metadata: { annotations: { note: '' } },
      spec: {
        hostNetwork: false,
        tolerations: [{ operator: 'Exists' }],
        volumes: [{ name: 'scratch', emptyDir: {} }],
        containers: [
          { name: 'skill', volumeMounts: [{ name: 'scratch', mountPath: '/tmp' }], ports: [{ containerPort: 9100 }] },
        ],
      },
    },
  });
  const deployment = await s.deploy(skill);
  const failing = await s.apply(
    s.endpoint('failing', { examples: [{ name: 'wrong', input: { a: 1 }, output: { a: 2 } }] }),
  );
  await s.reaches(failing, 'ExamplesFailed');
  // Revisions of the tests above may still be draining.
  await eventually(async () => {
    const [skills, services] = await Promise.all(
      [TYPES.Skill, TYPES.Service].map((type) => s.admin.list(type, { namespace: s.team })),
    );
    const inUse = skills.items.map(summaryOf).flatMap((status) => [status.servingRevision, status.candidateRevision]);
    return services.items.filter(({ metadata }) => metadata.ownerReferences && !inUse.includes(metadata.name));
  }).toEqual([]);
  // A refused object is offered again on a timer, since nothing tells when it would be taken.
  await s.admin.delete(s.container('misspelt'));
  const settled = await s.settled();

  const added = { metadata: { labels: { mesh: 'on' }, annotations: { 'kubectl.kubernetes.io/restartedAt': 'now' } } };
  await kubectl(
    'patch',
    `deployment/${deployment.metadata.name}`,
    '--namespace',
    s.team,
    '--patch',
    JSON.stringify({
      spec: { template: { ...added, spec: { containers: [{ name: 'mesh', image: 'example/mesh:1' }] } } },
    }),
  );
  for (let round = 0; round < 10; round++) {
    for (const object of [skill, failing])
      await s.admin.patch(object, { metadata: { annotations: { round: `${round}` } } });
  }
  await s.settled();
  const controller = await s.restart();
  await eventually(controller.metrics).toMatch(/^skillgate_controller_reconcile_total\{kind="Skill",result="ok"/m);
  await s.settled();

  expect(s.writes().slice(settled)).toEqual([]);
  expect(await s.read(deployment)).toMatchObject({
    metadata: { generation: deployment.metadata.generation + 1 },
    spec: { template: { ...added, spec: { containers: [{ name: 'mesh' }, { name: 'skill' }] } } },
  });
});

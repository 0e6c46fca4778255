import { copyFileSync, mkdtempSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { TLSSocket } from 'node:tls';
import { pino } from 'pino';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import { exactNumber } from '../../src/api/json.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { kubeconfigCredentials, podCredentials } from '../../src/kube/credentials.ts';
import { EventRecorder } from '../../src/kube/events.ts';
import { pathOf, TYPES } from '../../src/kube/objects.ts';
import { adminClient, adminKubeconfig, allow, createNamespace, eventually } from '../support/cluster.ts';
import { plane, serviceAccount } from '../support/cluster.ts';
import { FaultProxy } from '../support/fault-proxy.ts';
import { writeKubeconfig } from '../support/kubeconfig.ts';

const BIG = exactNumber('9007199254740993');

let admin: KubeClient;
let client: KubeClient;
let proxy: FaultProxy;
let namespace: string;

beforeAll(async () => {
  admin = await adminClient();
});
afterAll(() => admin.close());
beforeEach(async () => {
  proxy = await FaultProxy.start();
  client = await adminClient(proxy.url);
  namespace = await createNamespace(admin, 'client');
});
afterEach(async () => {
  await client.close();
  await proxy.close();
});

const configMap = (name: string, data = {}) => ({ ...TYPES.ConfigMap, metadata: { namespace, name }, data });
const revision = (name: string, data: unknown) => ({
  ...TYPES.ControllerRevision,
  metadata: { namespace, name },
  revision: 1,
  data,
});

test('objects travel unchanged, over connections that are reused', async () => {
  const ingress = [{ from: [{ podSelector: { matchLabels: { app: 'gateway' } } }] }];
  await client.apply({
    ...TYPES.NetworkPolicy,
    metadata: { namespace, name: 'a' },
    spec: { podSelector: {}, ingress },
  });
  for (let round = 0; round < 20; round++) {
    expect(await client.get(TYPES.NetworkPolicy, namespace, 'a')).toMatchObject({ spec: { ingress } });
  }
  expect(proxy.connections).toBeLessThanOrEqual(3);
});

test('an apply keeps text that YAML would refuse or fold', async () => {
  const data = { text: 'a\u007f \u0085 b\u009f \u2028 c\u2029\ufeff\uffff\t\n技能😀', on: 'no' };
  expect((await client.apply(configMap('text', data))).data).toEqual(data);
});

test('an apply removes what it no longer names, and keeps what others added', async () => {
  const applied = await client.apply(configMap('shared', { a: '1', b: '2' }));
  await client.patch(applied, { data: { foreign: '3' } });
  expect((await client.apply(configMap('shared', { a: '1' }))).data).toEqual({ a: '1', foreign: '3' });
});

test('status is applied through its subresource', async () => {
  const service = { ...TYPES.Service, metadata: { namespace, name: 'a' } };
  await client.apply({ ...service, spec: { ports: [{ port: 80 }] } });
  const condition = {
    type: 'Ready',
    status: 'True',
    reason: 'A',
    message: '',
    lastTransitionTime: '2027-01-01T00:00:00Z',
  };
  expect(await client.apply({ ...service, status: { conditions: [condition] } }, 'status')).toMatchObject({
    spec: { ports: [{ port: 80 }] },
    status: { conditions: [condition] },
  });
});

test('refusals carry their status and reason, and absence is no error', async () => {
  const first = await client.create(configMap('a'));
  await expect(client.create(configMap('a'))).rejects.toMatchObject({ status: 409, reason: 'AlreadyExists' });
  await client.update({ ...first, data: { a: '1' } });
  await expect(client.update(first)).rejects.toMatchObject({ status: 409, reason: 'Conflict' });
  await client.delete(first);
  await client.delete(first);
  expect(await client.get(TYPES.ConfigMap, namespace, 'a')).toBeUndefined();

  await client.create(configMap('a'));
  await expect(client.delete(first), 'a namesake is not deleted').rejects.toMatchObject({ status: 409 });

  proxy.fault = (_seen, response) => Boolean(response.writeHead(502).end('<h1>Bad Gateway</h1>'));
  await expect(client.get(TYPES.ConfigMap, namespace, 'a')).rejects.toMatchObject({ status: 502 });
});

test.each(['', '.', '..'])('the name "%s" never addresses a collection', async (name) => {
  await expect(client.delete(configMap(name))).rejects.toThrow('is not the name of');
  expect(proxy.requests).toEqual([]);
});

test('a list joins its pages, and an odd object costs its neighbours no digit', async () => {
  const deep = JSON.parse(`${'{"a":'.repeat(1500)}1${'}'.repeat(1500)}`);
  const names = Array.from({ length: 12 }, (_, index) => `r${index}`).sort();
  await Promise.all(names.map((name) => admin.create(revision(name, name === 'r5' ? deep : { id: BIG }))));

  const { items } = await client.list<ReturnType<typeof revision>>(TYPES.ControllerRevision, { namespace });
  expect(items.map((item) => `${item.kind}/${item.metadata.name}`)).toEqual(
    names.map((name) => `ControllerRevision/${name}`),
  );
  const neighbours = items.filter((item) => item.metadata.name !== 'r5');
  expect(new Set(neighbours.map((item) => JSON.stringify(item.data)))).toEqual(new Set(['{"id":9007199254740993}']));
  expect(proxy.requests.some(({ url }) => url.searchParams.has('continue'))).toBe(true);
});

test('a request that hangs ends with its signal', async () => {
  const fence = new AbortController();
  proxy.fault = () => (fence.abort(new Error('fenced')), true);
  await expect(client.until(fence.signal).create(configMap('a'))).rejects.toThrow(/POST .* got no answer .*fenced/);
  await expect(client.until(fence.signal).create(configMap('b'))).rejects.toThrow('fenced');
  expect(proxy.requests).toHaveLength(1);
});

test('a replaced token file is picked up when the old token is refused', async () => {
  const account = await serviceAccount(admin, namespace, 'operator');
  await allow(admin, account, [{ apiGroups: [''], resources: ['configmaps'], verbs: ['create'] }], namespace);
  const directory = mkdtempSync(join(plane.directory, 'pod-'));
  const oldToken = await account.token();
  copyFileSync(plane.certFile, join(directory, 'ca.crt'));
  writeFileSync(join(directory, 'token'), oldToken);
  const pod = await KubeClient.connect(podCredentials(proxy.url, directory));
  await pod.create(configMap('before'));

  proxy.fault = (_seen, response, { headers }) =>
    headers.authorization === `Bearer ${oldToken}` && Boolean(response.writeHead(401).end());
  await expect(pod.create(configMap('refused'))).rejects.toMatchObject({ status: 401 });
  writeFileSync(join(directory, 'token'), `${await account.token()}\n`);
  expect((await pod.create(configMap('after'))).metadata.name).toBe('after');
  await pod.close();
});

test('a new client certificate gets new connections', async () => {
  const [behindProxy, token] = [{ ...plane, server: proxy.url }, plane.adminToken];
  const path = writeKubeconfig(behindProxy, { token });
  const rotating = await KubeClient.connect(kubeconfigCredentials(path));
  await rotating.create(configMap('before'));

  proxy.fault = (_seen, response, { socket }) =>
    !(socket as TLSSocket).getPeerX509Certificate() && Boolean(response.writeHead(401).end());
  await expect(rotating.create(configMap('refused'))).rejects.toMatchObject({ status: 401 });
  writeKubeconfig(behindProxy, { token, 'client-certificate': plane.certFile, 'client-key': plane.keyFile }, path);
  expect((await rotating.create(configMap('after'))).metadata.name).toBe('after');
  await rotating.close();
});

test('of several kubeconfig files the first wins, and a missing one is named', async () => {
  const merged = await KubeClient.connect(
    kubeconfigCredentials([proxy.kubeconfig(), adminKubeconfig()].join(delimiter)),
  );
  await merged.create(configMap('a'));
  await merged.close();
  expect(proxy.requests).toHaveLength(1);
  await expect(KubeClient.connect(kubeconfigCredentials(join(plane.directory, 'absent')))).rejects.toThrow(
    /set KUBECONFIG.*absent/,
  );
});

test('Events are accepted whatever the name or message, and repeats are dropped', async () => {
  const subject = await admin.create(configMap('n'.repeat(253)));
  const recorder = new EventRecorder(client, pino({ enabled: false }));
  recorder.record(subject, 'Warning', 'Broken', '技'.repeat(2000));
  recorder.record(subject, 'Warning', 'Broken', '技'.repeat(2000));
  recorder.record(subject, 'Normal', 'Mended', 'It works');

  const events = async () => (await admin.request<any>({ method: 'GET', path: pathOf(TYPES.Event, namespace) })).items;
  await eventually(async () => (await events()).map((event) => event.reason).sort()).toEqual(['Broken', 'Mended']);
  expect((await events()).find((event) => event.reason === 'Broken')).toMatchObject({
    note: '技'.repeat(341),
    eventTime: expect.stringMatching(/\.\d{6}Z$/),
    regarding: { uid: subject.metadata.uid },
  });
});

import { pino } from 'pino';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { LABELS } from '../../src/api/names.ts';
import { ClusterSecrets } from '../../src/cli/gateway/cluster-secrets.ts';
import { SliceBackends } from '../../src/cli/gateway/slice-backends.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { kubeconfigCredentials } from '../../src/kube/credentials.ts';
import { SERVICE_NAME_LABEL, TYPES } from '../../src/kube/objects.ts';
import { adminClient, allow, createNamespace, eventually, kubectl, serviceAccount } from '../support/cluster.ts';
import { FaultProxy } from '../support/fault-proxy.ts';

const log = pino({ enabled: false });

let admin: KubeClient;
let proxy: FaultProxy;
let namespace: string;

beforeAll(async () => {
  [admin, proxy] = await Promise.all([adminClient(), FaultProxy.start()]);
  namespace = await createNamespace(admin, 'sources');
});
afterAll(() => Promise.all([admin.close(), proxy.close()]));

const putSecret = (name: string, key: string) =>
  admin.apply({ ...TYPES.Secret, metadata: { namespace, name }, data: { key: Buffer.from(key).toString('base64') } });

test('backends join slices of both address families, and change identity only with their content', async () => {
  const labels = { [LABELS.skill]: 'a', [SERVICE_NAME_LABEL]: 'a-1' };
  const putSlice = (name: string, addressType: string, addresses: string[]) =>
    admin.apply({
      ...TYPES.EndpointSlice,
      metadata: { namespace, name, labels },
      addressType,
      ports: [{ port: 8080 }],
      endpoints: addresses.map((address) => ({ addresses: [address] })),
    });
  const stop = new AbortController();
  const backends = new SliceBackends(admin, { namespaces: [namespace], signal: stop.signal, log });
  const seen: unknown[] = [];
  backends.subscribe(() => seen.push(backends.originsOf(namespace, 'a-1')));
  await backends.synced();

  const first = await putSlice('first', 'IPv4', ['203.0.113.1']);
  await putSlice('empty', 'IPv4', []);
  await admin.delete(await putSlice('duplicate', 'IPv4', ['203.0.113.1']));
  await putSlice('six', 'IPv6', ['2001:db8::1']);
  await admin.delete(first);
  const [four, six] = ['http://203.0.113.1:8080', 'http://[2001:db8::1]:8080'];
  await eventually(() => seen).toEqual([[four], [four, six], [six]]);
  expect(backends.originsOf(namespace, 'a-1')).toBe(seen[2]);
  expect(backends.originsOf('elsewhere', 'a-1')).toEqual([]);
  stop.abort();
});

test('many calls read a Secret once', async () => {
  await putSecret('shared', 'value');
  const client = await adminClient(proxy.url);
  const secrets = new ClusterSecrets(client, log, 60_000);
  const values = await Promise.all(Array.from({ length: 20 }, () => secrets.read(namespace, 'shared', 'key')));
  expect(new Set([...values, await secrets.read(namespace, 'shared', 'key')])).toEqual(new Set(['value']));
  expect(proxy.requests.filter(({ url }) => url.pathname.endsWith('/shared'))).toHaveLength(1);
  await client.close();
});

test("a Secret's value follows edits and outlives an outage, but not the right to read it", async () => {
  const account = await serviceAccount(admin, namespace, 'gateway');
  const client = await KubeClient.connect(kubeconfigCredentials(await account.kubeconfig(proxy.url)));
  const secrets = new ClusterSecrets(client, log, 0);
  const read = (key = 'key') => secrets.read(namespace, 'api', key).catch((error) => error.message);
  expect(await read()).toMatch(/api is closed to the gateway: bind/);
  await allow(admin, account, [{ apiGroups: [''], resources: ['secrets'], verbs: ['get'] }], namespace);
  expect(await read()).toMatch(/api does not exist/);
  await putSecret('api', 'first');
  expect(await read()).toBe('first');
  expect(await read('constructor')).toMatch(/has no key "constructor"/);
  await putSecret('api', 'second');
  await eventually(() => read()).toBe('second');

  proxy.cutOff();
  expect(await read()).toBe('second');
  proxy.fault = () => true;
  expect([await read(), await read()]).toEqual(['second', 'second']);
  proxy.heal();
  proxy.dropConnections();

  await kubectl('delete', 'rolebindings', '--all', '--namespace', namespace);
  await eventually(() => read()).toMatch(/is closed to the gateway/);
  await client.close();
});

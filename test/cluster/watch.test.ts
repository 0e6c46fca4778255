import { pino } from 'pino';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import type { KubeClient } from '../../src/kube/client.ts';
import { TYPES, type ConfigMap } from '../../src/kube/objects.ts';
import { WatchCache, type WatchOptions } from '../../src/kube/watch-cache.ts';
import { adminClient, createNamespace, eventually } from '../support/cluster.ts';
import { FaultProxy, type Fault } from '../support/fault-proxy.ts';

let admin: KubeClient;
let client: KubeClient;
let proxy: FaultProxy;
let namespace: string;
let stop: AbortController;

beforeAll(async () => {
  admin = await adminClient();
});
afterAll(() => admin.close());
beforeEach(async () => {
  proxy = await FaultProxy.start();
  client = await adminClient(proxy.url);
  namespace = await createNamespace(admin, 'watch');
  stop = new AbortController();
});
afterEach(async () => {
  stop.abort();
  await client.close();
  await proxy.close();
});

const put = (name: string, data = {}, metadata = {}) =>
  admin.apply({ ...TYPES.ConfigMap, metadata: { namespace, name, ...metadata }, data });
const lists = () => proxy.requests.filter((seen) => !seen.isWatch);
const watches = () => proxy.requests.filter((seen) => seen.isWatch);

function watch(options: Partial<WatchOptions<ConfigMap, 'colour'>> = {}) {
  const defaults = { namespaces: [namespace], signal: stop.signal, log: pino({ enabled: false }) };
  const cache = new WatchCache<ConfigMap, 'colour'>(client, TYPES.ConfigMap, { ...defaults, ...options });
  const story: string[] = [];
  cache.subscribe((current, previous) => {
    story.push(`${!current ? 'deleted' : previous ? 'changed' : 'added'} ${(current ?? previous)!.metadata.name}`);
  });
  return { cache, story, names: () => [...cache.values()].map((object) => object.metadata.name).sort() };
}

test('follows additions, changes and deletions, and keeps its indexes in step', async () => {
  await put('a', { colour: 'red' });
  const { cache, story } = watch({ indexes: { colour: (object) => [object.data!.colour!] } });
  await cache.synced;
  expect(cache.get(namespace, 'a')).toMatchObject({ kind: 'ConfigMap', data: { colour: 'red' } });
  expect(cache.get(namespace, 'a')!.metadata).not.toHaveProperty('managedFields');

  await put('a', { colour: 'blue' });
  await admin.delete(await put('b', { colour: 'blue' }));
  await eventually(() => story).toEqual(['added a', 'changed a', 'added b', 'deleted b']);
  expect(cache.byIndex('colour', 'red')).toEqual([]);
  expect(cache.byIndex('colour', 'blue')).toEqual([cache.get(namespace, 'a')]);
});

test('selects by namespace, label and field', async () => {
  const [second, third] = [await createNamespace(admin, 'watch'), await createNamespace(admin, 'watch')];
  const labels = { test: namespace };
  await put('a', {}, { labels });
  await put('b', {}, { labels, namespace: second });
  await put('c', {}, { labels, namespace: third });
  await put('unlabelled');
  const some = watch({ namespaces: [namespace, second], labelSelector: `test=${namespace}` });
  const all = watch({ namespaces: [], labelSelector: `test=${namespace}` });
  const one = watch({ fieldSelector: 'metadata.name=unlabelled' });
  await Promise.all([some, all, one].map(({ cache }) => cache.synced));
  expect([some.names(), all.names(), one.names()]).toEqual([['a', 'b'], ['a', 'b', 'c'], ['unlabelled']]);

  await put('a');
  await eventually(() => [some.names(), all.names(), one.names()]).toEqual([['b'], ['b', 'c'], ['unlabelled']]);
});

test('a callback that throws on one object holds up no other', async () => {
  const { cache, story } = watch({ indexes: { colour: (object) => [object.data!.colour!] } });
  cache.subscribe(() => {
    throw new Error('faulty listener');
  });
  await cache.synced;
  await put('no-data');
  await put('b', { colour: 'red' });
  await eventually(() => story).toEqual(['added no-data', 'added b']);
  expect(cache.byIndex('colour', 'red')).toHaveLength(1);
  expect(lists()).toHaveLength(1);
});

test('is not synced while its list is refused, and backs off until it is allowed', async () => {
  await put('a');
  proxy.fault = (_seen, response) => Boolean(response.writeHead(403).end());
  const { cache, names } = watch();
  await eventually(() => lists().length).toBeGreaterThanOrEqual(4);
  expect(await Promise.race([cache.synced, Promise.resolve('not yet')])).toBe('not yet');
  expect(lists()[3]!.at - lists()[0]!.at).toBeGreaterThan(300);
  proxy.heal();
  await cache.synced;
  expect(names()).toEqual(['a']);
});

test('gives up on a watch that stays open and says nothing', async () => {
  proxy.fault = (seen, response) => {
    if (!seen.isWatch || watches().length > 1) return false;
    response.writeHead(200).flushHeaders();
    return true;
  };
  const { names } = watch({ watchSeconds: 1 });
  await eventually(() => watches().length).toBeGreaterThan(0);
  await put('a');
  await eventually(names).toEqual(['a']);
  await eventually(() => watches()[0]!.open).toBe(false);
  expect(lists()).toHaveLength(1);
});

test('resumes from a bookmark, and backs off from watches that end at once', async () => {
  const bookmark = { type: 'BOOKMARK', object: { metadata: { resourceVersion: '987654321' } } };
  proxy.fault = (seen, response) => seen.isWatch && Boolean(response.end(`${JSON.stringify(bookmark)}\n{"type":"AD`));
  const { story } = watch();
  await eventually(() => watches().length).toBeGreaterThanOrEqual(4);
  expect(watches()[1]!.url.searchParams.get('resourceVersion')).toBe('987654321');
  expect(watches()[3]!.at - watches()[0]!.at).toBeGreaterThan(300);
  expect(story).toEqual([]);
});

test('misses nothing over 20 dropped connections, with one watch at a time', async () => {
  const { cache, story } = watch();
  await cache.synced;
  let mostOpen = 0;
  proxy.fault = () => ((mostOpen = Math.max(mostOpen, proxy.openWatches.length)), false);
  const expected: string[] = [];
  for (let round = 0; round < 20; round++) {
    proxy.dropConnections();
    await put(`c${round}`);
    expected.push(`added c${round}`);
    await eventually(() => story).toEqual(expected);
  }
  expect(watches().length).toBeGreaterThanOrEqual(20);
  expect([mostOpen, lists().length]).toEqual([1, 1]);
});

const EXPIRED = { kind: 'Status', code: 410, reason: 'Expired', message: 'too old resource version' };

test.each<[string, (response: Parameters<Fault>[1]) => unknown]>([
  ['status', (response) => response.writeHead(410).end(JSON.stringify(EXPIRED))],
  ['event', (response) => response.write(`${JSON.stringify({ type: 'ERROR', object: EXPIRED })}\n`)],
])('after 410 as %s, lists again and reports what happened in the gap', async (_form, expire) => {
  const [deleted, replaced] = [await put('deleted'), await put('replaced'), await put('untouched')];
  const { cache, story, names } = watch();
  await cache.synced;
  story.length = 0;

  proxy.cutOff();
  await admin.delete(deleted);
  await admin.delete(replaced);
  await put('replaced');
  expect(names(), 'the last state is kept meanwhile').toEqual(['deleted', 'replaced', 'untouched']);
  proxy.fault = (_seen, response) => (proxy.heal(), expire(response), true);

  await eventually(() => story).toEqual(['deleted replaced', 'added replaced', 'deleted deleted']);
  expect(lists()).toHaveLength(2);
  await eventually(() => proxy.openWatches.length).toBe(1);
  stop.abort();
  await eventually(() => proxy.openWatches.length).toBe(0);
});

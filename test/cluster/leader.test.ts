import { once } from 'node:events';
import { pino } from 'pino';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from 'vitest';
import type { KubeClient } from '../../src/kube/client.ts';
import { whileLeading } from '../../src/kube/leader.ts';
import { TYPES } from '../../src/kube/objects.ts';
import { adminClient, createNamespace, eventually } from '../support/cluster.ts';
import { FaultProxy } from '../support/fault-proxy.ts';

const log = pino({ enabled: false });

let admin: KubeClient;
let namespace: string;
let story: string[];
let resignations: (() => Promise<void>)[];

beforeAll(async () => {
  admin = await adminClient();
});
afterAll(() => admin.close());
beforeEach(async () => {
  namespace = await createNamespace(admin, 'leader');
  [story, resignations] = [[], []];
});
afterEach(() => Promise.all(resignations.map((resign) => resign())));

const lease = () => admin.get<any>(TYPES.Lease, namespace, 'test');

/** Gives the function that shuts the candidate down. */
function stand(who: string, leaseSeconds: number, client = admin) {
  const stop = new AbortController();
  const done = whileLeading(
    client,
    { namespace, name: 'test', leaseSeconds, signal: stop.signal, log },
    async (term) => {
      story.push(`${who} leads`);
      await once(term, 'abort');
      story.push(`${who} stops`);
    },
  );
  const resign = () => (stop.abort(), done);
  resignations.push(resign);
  return resign;
}

test('candidates elect exactly one leader, who renews the Lease and hands it over on shutdown', async () => {
  const resign = { a: stand('a', 6), b: stand('b', 6) };
  await eventually(async () => (await lease()).spec.renewTime > (await lease()).spec.acquireTime).toBe(true);
  expect(story).toHaveLength(1);
  const { spec } = await lease();
  expect(spec.renewTime).toMatch(/\.\d{6}Z$/);

  const [first, second] = story[0] === 'a leads' ? (['a', 'b'] as const) : (['b', 'a'] as const);
  await resign[first]();
  expect((await lease()).spec.holderIdentity).not.toBe(spec.holderIdentity);
  await eventually(() => story).toEqual([`${first} leads`, `${first} stops`, `${second} leads`]);
  expect((await lease()).spec.leaseTransitions).toBe(1);
});

test('a leader whose requests hang stops before another starts, and stands again later', async () => {
  const proxy = await FaultProxy.start();
  const client = await adminClient(proxy.url);
  const resignA = stand('a', 3, client);
  await eventually(() => story).toEqual(['a leads']);
  proxy.fault = () => true;
  const resignB = stand('b', 3);
  await eventually(() => story).toEqual(['a leads', 'a stops', 'b leads']);

  proxy.heal();
  await resignB();
  await eventually(() => story.slice(3)).toEqual(['b stops', 'a leads']);
  await resignA();
  await client.close();
  await proxy.close();
});

test('a leader stops when its Lease is taken from it', async () => {
  stand('a', 6);
  await eventually(() => story).toEqual(['a leads']);
  await admin.patch(await lease(), { spec: { holderIdentity: 'another', leaseDurationSeconds: 600 } });
  await eventually(() => story).toEqual(['a leads', 'a stops']);
  await resignations[0]!();
  expect((await lease()).spec.holderIdentity).toBe('another');
});

test('work that fails ends the candidacy and frees the Lease', async () => {
  const options = { namespace, name: 'test', signal: new AbortController().signal, log };
  await expect(whileLeading(admin, options, () => Promise.reject(new Error('broken')))).rejects.toThrow('broken');
  expect((await lease()).spec).not.toHaveProperty('holderIdentity');
});

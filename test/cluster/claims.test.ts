import { pino } from 'pino';
import { expect, test } from 'vitest';
import { Claims } from '../../src/controller/policy/claims.ts';
import { TYPES, type ConfigMap } from '../../src/kube/objects.ts';
import { WatchCache } from '../../src/kube/watch-cache.ts';
import { adminClient, createNamespace, eventually } from '../support/cluster.ts';

test('claims fill small pages, each stored once, and a successor goes on from them', async ({ onTestFinished }) => {
  const client = await adminClient();
  const home = await createNamespace(client, 'claims');
  const over = new AbortController();
  onTestFinished(() => (over.abort(), client.close()));
  const term = { client, signal: over.signal, log: pino({ enabled: false }) };

  async function claimAll(count: number, owner: string) {
    const cache = new WatchCache<ConfigMap>(client, TYPES.ConfigMap, { ...term, namespaces: [home] });
    const claims = new Claims(term, home, cache, () => {});
    await cache.synced;
    claims.queue.start();
    const families = Array.from({ length: count }, (_, n) => `test:run:n${n}`);
    for (const family of families) claims.claim(family, owner);
    await eventually(() => families.every((family) => claims.storedOwnerOf(family))).toBe(true);
    await claims.queue.stop();
    return families.filter((family) => claims.ownerOf(family) === owner).length;
  }

  expect([await claimAll(700, 'first'), await claimAll(1100, 'second')]).toEqual([700, 400]);
  const { items } = await client.list<ConfigMap>(TYPES.ConfigMap, { namespace: home });
  expect(items.map(({ data }) => Object.keys(data!).length)).toEqual([500, 500, 100]);
});

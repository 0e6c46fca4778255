import { pino } from 'pino';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { ShardFollower } from '../../src/cli/gateway/shard-follower.ts';
import { TYPES } from '../../src/kube/objects.ts';
import { keyOf } from '../../src/registry/entry.ts';
import { Registry } from '../../src/registry/registry.ts';
import { encodeEntry, FORMAT_KEY, FORMAT_VERSION, ShardReader } from '../../src/registry/shards.ts';

const [HEAD, SECOND] = ['skillgate-registry', 'skillgate-registry-1'];
const HOUR = 3_600_000;
const log = pino({ enabled: false });

let registry: Registry;
let follower: ShardFollower;

function shard(name: string, ...grants: string[]) {
  const spec = { subjects: [{ agent: 'a' }], skills: ['*'], permissions: [] };
  const entries = grants.map((grant) => ({ kind: 'SkillGrant' as const, namespace: 'team', name: grant, spec }));
  const data = Object.fromEntries(entries.map((entry) => [keyOf(entry), encodeEntry(entry)]));
  return { ...TYPES.ConfigMap, metadata: { name }, data: { [FORMAT_KEY]: FORMAT_VERSION, ...data } };
}
const write = (name: string, ...grants: string[]) => follower.follow(shard(name, ...grants), undefined);
const remove = (name: string) => follower.follow(undefined, shard(name));
async function grantsAfter(ms: number) {
  await vi.advanceTimersByTimeAsync(ms);
  return [...registry.grants()].map((grant) => grant.name).sort();
}

beforeEach(async () => {
  vi.useFakeTimers();
  registry = new Registry();
  follower = new ShardFollower(new ShardReader(registry, log), log);
  write(SECOND, 'b', 'c');
  write(HEAD, 'a');
  await grantsAfter(0);
});
afterEach(() => vi.useRealTimers());

test('a shard that is put back loses nothing', async () => {
  remove(SECOND);
  expect(await grantsAfter(30_000)).toEqual(['a', 'b', 'c']);
  write(SECOND, 'b', 'c');
  expect(await grantsAfter(HOUR)).toEqual(['a', 'b', 'c']);
});

test('a shard that is not put back is forgotten', async () => {
  remove(SECOND);
  expect(await grantsAfter(60_000)).toEqual(['a']);
});

test('a registry deleted whole serves on until it is rebuilt, in however few shards', async () => {
  remove(SECOND);
  remove(HEAD);
  expect(await grantsAfter(HOUR)).toEqual(['a', 'b', 'c']);
  write(HEAD, 'a', 'b');
  expect(await grantsAfter(0)).toEqual(['a', 'b']);
});

test('a rebuild that a new list reveals all at once is taken as complete', async () => {
  remove(HEAD);
  write(HEAD, 'a', 'b');
  remove(SECOND);
  expect(await grantsAfter(0)).toEqual(['a', 'b']);
});

import * as fc from 'fast-check';
import { pino } from 'pino';
import { expect, test } from 'vitest';
import { matchesPattern } from '../../src/api/id.ts';
import { frontOf, keyOf } from '../../src/registry/entry.ts';
import { Registry } from '../../src/registry/registry.ts';
import { decodeEntry, encodeEntry, ShardReader } from '../../src/registry/shards.ts';
import { skill } from '../support/dev.ts';
import { entryFor, revisionFor } from '../support/replica.ts';

const SEEDED = { seed: 1, numRuns: 200 };
const container = { image: 'any:1' };
const version = (v, spec) => entryFor(skill(v.replaceAll('.', '-'), { id: `a:b:c:${v}`, container, ...spec }));
const resolved = (registry, reference) => {
  const entry = registry.resolve(reference);
  return entry && frontOf(entry).contract.id.slice('a:b:c:'.length);
};

test('a reference resolves alike whatever the order in which entries came and went', async () => {
  const unproven = { ...version('v1.11'), serving: undefined, candidate: version('v1.11').serving };
  const gone = version('v9');
  const entries = [
    version('v1.9'),
    version('v1.10'),
    version('v1.12', { state: 'deprecated' }),
    version('v2', { state: 'deprecated' }),
    unproven,
    gone,
  ];
  const property = fc.property(fc.shuffledSubarray(entries, { minLength: entries.length }), (order) => {
    const registry = new Registry();
    for (const entry of order) registry.put(entry);
    registry.remove(keyOf(gone));
    const references = ['', ':v1', ':v1.9', ':v1.12', ':v2', ':v9', ':v1.1'];
    expect(references.map((each) => resolved(registry, `a:b:c${each}`))).toEqual([
      'v1.10',
      'v1.10',
      'v1.9',
      'v1.12',
      'v2',
      undefined,
      undefined,
    ]);
  });
  await fc.assert(property, SEEDED);
});

test('an entry keeps its references and big integers through a shard', () => {
  const inputSchema = '{"properties":{"n":{"$ref":"#/$defs/N"}},"$defs":{"N":{"maximum":9007199254740993}}}';
  const text = encodeEntry(version('v1', { inputSchema }));
  expect(text).toContain('{"$defs":{"N":{"maximum":9007199254740993}},"properties":{"n":{"$ref":"#/$defs/N"}}}');
  expect(encodeEntry(decodeEntry(text))).toBe(text);
});

test('a corrupt entry or an unknown format keeps the last good form, and a move between shards leaves no gap', () => {
  const registry = new Registry();
  const reader = new ShardReader(registry, pino({ level: 'silent' }));
  const [one, two] = [version('v1'), version('v2')];
  const shard = (...entries) => ({
    format: '1',
    ...Object.fromEntries(entries.map((each) => [keyOf(each), encodeEntry(each)])),
  });
  const served = () => ['v1', 'v2'].filter((each) => resolved(registry, `a:b:c:${each}`));

  reader.update('first', shard(one));
  reader.update('first', { ...shard(two), [keyOf(one)]: '{"kind":' });
  expect(served()).toEqual(['v1', 'v2']);
  reader.update('first', { format: '99' });
  expect(served()).toEqual(['v1', 'v2']);
  reader.update('second', shard(two));
  reader.update('first', shard());
  expect(served()).toEqual(['v2']);
});

test('any resource name gives a revision name that is a valid, distinct and stable Service name', () => {
  const names = [
    'a'.repeat(63),
    'a'.repeat(253),
    '3d-render',
    'weather.v1',
    'weather-v1',
    `${'b'.repeat(70)}x`,
    `${'b'.repeat(70)}y`,
  ];
  const derive = () =>
    names.map((name) => revisionFor(skill(name, { id: 'a:b:c:v1', description: 'Same.', container })).name);
  for (const name of derive()) expect(name).toMatch(/^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$/);
  expect(new Set([...derive(), ...derive()]).size).toBe(names.length);
});

test('an id pattern matches what the same regular expression would', async () => {
  const text = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 8 });
  const property = fc.property(text(['a', 'b', ':', '*']), text(['a', 'b', ':']), (pattern, id) => {
    expect(matchesPattern(pattern, id)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(id));
  });
  await fc.assert(property, { ...SEEDED, numRuns: 5000 });
});

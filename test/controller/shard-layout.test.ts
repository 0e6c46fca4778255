import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Layout } from '../../src/controller/publishing/layout.ts';

const KIB = 1024;
const key = fc.constantFrom('a', 'b', 'c', 'd', 'e', 'f');
const step = fc.oneof(
  fc.record({ set: key, kib: fc.constantFrom(1, 2, 30, 90, 250, 896) }),
  fc.record({ remove: key }),
  fc.record({ write: fc.nat() }),
);

test('in any order of edits and writes, shards fit a ConfigMap and a stored entry is never in none', async () => {
  const property = fc.property(fc.array(step, { maxLength: 60, size: 'max' }), (steps) => {
    const layout = new Layout();
    const wanted = new Map<string, string>();
    const stored = new Set<string>();
    const cluster: Record<string, string>[] = [];

    const write = (index: number) => {
      layout.dirty.delete(index);
      cluster[index] = layout.textsOf(index);
      for (const name of layout.written(index, cluster[index])) stored.add(name);
      expect(Object.values(cluster[index]).reduce((sum, { length }) => sum + length, 0)).toBeLessThan(1000 * KIB);
      expect([...stored].filter((name) => !cluster.some((shard) => name in shard))).toEqual([]);
    };

    for (const one of steps) {
      if ('set' in one) {
        wanted.set(one.set, one.set.repeat(one.kib * KIB));
        layout.set(one.set, wanted.get(one.set)!);
      } else if ('remove' in one) {
        for (const set of [wanted, stored]) set.delete(one.remove);
        layout.delete(one.remove);
      } else if (layout.dirty.size > 0) write([...layout.dirty][one.write % layout.dirty.size]);
    }
    for (const index of layout.dirty) write(index);

    const sizes = (entries: [string, string][]) => entries.map(([name, text]) => `${name} ${text.length}`).sort();
    expect(sizes(cluster.flatMap((shard) => Object.entries(shard)))).toEqual(sizes([...wanted]));
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

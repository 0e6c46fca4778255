import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { layOut } from '../../src/portal/market/graph-layout.ts';

const SIZE = 7;
const index = fc.nat(SIZE - 1);
const pairs = fc.array(fc.tuple(index, index), { maxLength: 20 });

function graphOf(needs) {
  const nodes = Array.from({ length: SIZE }, (_, number) => ({ name: `p${number}`, version: '1.0.0' }));
  const edges = needs.map(([from, to]) => ({
    from: `p${from}@1.0.0`,
    name: `p${to}`,
    range: '^1',
    to: `p${to}@1.0.0`,
  }));
  return { nodes, edges };
}

test('every package has a place of its own, cycles or not', async () => {
  const property = fc.asyncProperty(pairs, async (needs) => {
    const { places } = layOut(graphOf(needs));
    expect(new Set(places.map(({ column, row }) => `${column} ${row}`)).size).toBe(SIZE);
  });
  await fc.assert(property, { seed: 1 });
});

test('without a cycle, every arrow points right', async () => {
  const property = fc.asyncProperty(pairs, async (needs) => {
    const { arrows } = layOut(graphOf(needs.filter(([from, to]) => from < to)));
    expect(arrows.filter(({ from, to }) => to.column <= from.column)).toEqual([]);
  });
  await fc.assert(property, { seed: 1 });
});

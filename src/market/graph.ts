import type { Edge, Graph, Release } from '../api/market.ts';
import { labelOf } from './manifest.ts';
import { Refusal } from './refusal.ts';
import { newest, resolve } from './resolve.ts';

/** What a fresh install of `root` would choose. If it would be refused, each range leads to its newest match. */
export async function graphOf(root: Release, releasesOf: (name: string) => readonly Release[]): Promise<Graph> {
  const outcome = await resolve(root, async (name) => releasesOf(name)).catch((error: unknown) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
  const refused = outcome instanceof Refusal;
  const chosen = new Map(refused ? [] : outcome.map((release) => [release.name, release]));
  const nodes = new Set([root]);
  const edges: Edge[] = [];
  for (const node of nodes) {
    for (const [name, range] of Object.entries(node.dependencies)) {
      const target = chosen.get(name) ?? newest(releasesOf(name), range);
      if (target) nodes.add(target);
      edges.push({ from: labelOf(node), name, range, to: target ? labelOf(target) : null });
    }
  }
  return {
    nodes: Array.from(nodes, ({ name, version }) => ({ name, version })),
    edges,
    problem: refused ? outcome.message : undefined,
  };
}

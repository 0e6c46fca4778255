import type { Graph } from '../../api/market.ts';

export interface Place {
  readonly name: string;
  /** For a dependency that nothing satisfies, the range that was asked for. */
  readonly version: string;
  readonly missing: boolean;
  readonly column: number;
  readonly row: number;
}

export interface Layout {
  readonly places: readonly Place[];
  readonly arrows: readonly { readonly from: Place; readonly to: Place; readonly range: string }[];
}

/** Puts each package to the right of all that need it. Only an arrow that closes a cycle points back. */
export function layOut({ nodes, edges }: Graph): Layout {
  const links = edges.map((edge) => ({ ...edge, to: edge.to ?? `${edge.name} ${edge.range}` }));
  const needs = Map.groupBy(links, ({ from }) => from);
  const found = nodes.map(({ name, version }) => ({ key: `${name}@${version}`, name, version, missing: false }));
  const lacking = edges
    .filter(({ to }) => to === null)
    .map(({ name, range }) => ({ key: `${name} ${range}`, name, version: range, missing: true }));
  const boxes = [...new Map([...found, ...lacking].map((box) => [box.key, box])).values()];

  const seen = new Set<string>();
  const dependentsFirst: string[] = [];
  const visit = (key: string): void => {
    if (seen.has(key)) return;
    seen.add(key);
    for (const { to } of needs.get(key) ?? []) visit(to);
    dependentsFirst.unshift(key);
  };
  for (const { key } of boxes) visit(key);

  const columns = new Map<string, number>();
  for (const key of dependentsFirst) {
    const before = links.filter(({ to }) => to === key).map(({ from }) => columns.get(from) ?? -1);
    columns.set(key, Math.max(-1, ...before) + 1);
  }

  const places = new Map<string, Place>();
  for (const [column, alike] of Map.groupBy(boxes, ({ key }) => columns.get(key) ?? 0)) {
    alike.forEach((box, row) => places.set(box.key, { ...box, column, row }));
  }
  const arrows = links.map(({ from, to, range }) => ({
    from: places.get(from) as Place,
    to: places.get(to) as Place,
    range,
  }));
  return { places: [...places.values()], arrows };
}

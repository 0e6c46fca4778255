import type { Store } from '../store/store.ts';
import type { GroupRow, IndexRow } from '../store/tables.ts';

const GROUPS_AT_ONCE = 32;

export interface StoredGroup {
  readonly row: GroupRow;
  readonly payloads: { readonly time: number; readonly bytes: Uint8Array } | undefined;
}

/** The groups whose ids lie between two others, in order, a few at a time. */
export async function* walk(
  { db }: Store,
  after = -1,
  before = Number.MAX_SAFE_INTEGER,
): AsyncGenerator<StoredGroup[]> {
  for (;;) {
    const rows = await db
      .selectFrom('ledger_groups as g')
      .leftJoin('ledger_payloads as p', 'p.id', 'g.id')
      .selectAll('g')
      .select(['p.time', 'p.bytes'])
      .where('g.id', '>', after)
      .where('g.id', '<', before)
      .orderBy('g.id')
      .limit(GROUPS_AT_ONCE)
      .execute();
    const last = rows.at(-1);
    if (!last) return;
    yield rows.map(({ time, bytes, ...row }) => ({ row, payloads: bytes ? { time: Number(time), bytes } : undefined }));
    after = last.id;
  }
}

/** Those of `expected` that the index does not hold exactly. A surplus row can hide nothing, so none is looked for. */
export async function missingFromIndex({ db }: Store, expected: readonly IndexRow[]): Promise<IndexRow[]> {
  const [first, last] = [expected[0], expected.at(-1)];
  if (!first || !last) return [];
  const stored = await db
    .selectFrom('ledger_index')
    .selectAll()
    .where('block', 'in', [...new Set(expected.map((row) => row.block))])
    .where((where) => where.between('group_id', first.group_id, last.group_id))
    .execute();
  const columns = Object.keys(first);
  const held = new Set(stored.map((row) => JSON.stringify(row, columns)));
  return expected.filter((row) => !held.has(JSON.stringify(row, columns)));
}

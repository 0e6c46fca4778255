import { sql } from 'kysely';
import type { Store } from '../store/store.ts';
import type { GroupRow, IndexRow } from '../store/tables.ts';

const GROUPS_AT_ONCE = 64;
const BYTES_AT_ONCE = 4 * 2 ** 20;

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
    const next = db
      .selectFrom('ledger_groups as g')
      .leftJoin('ledger_payloads as p', (join) => join.onRef('p.id', '=', 'g.id').on('p.id', '>', after))
      .where('g.id', '>', after)
      .where('g.id', '<', before)
      .orderBy('g.id');
    const sizes = await next
      .select(sql<number | null>`length(p.bytes)`.as('size'))
      .limit(GROUPS_AT_ONCE)
      .execute();
    let total = 0;
    const fitting = sizes.filter(({ size }) => (total += size ?? 0) <= BYTES_AT_ONCE).length;
    const rows = await next
      .selectAll('g')
      .select(['p.time', 'p.bytes'])
      .limit(fitting || 1)
      .execute();
    const last = rows.at(-1);
    if (!last) return;
    yield rows.map(({ time, bytes, ...row }) => ({ row, payloads: bytes ? { time: Number(time), bytes } : undefined }));
    after = last.id;
  }
}

/** The ids of some groups that were removed without their index rows. That shows even at the end of a chain. */
export async function groupsOnlyIndexed({ db }: Store): Promise<number[]> {
  const rows = await db
    .selectFrom('ledger_index as i')
    .leftJoin('ledger_groups as g', 'g.id', 'i.group_id')
    .where('g.id', 'is', null)
    .select('i.group_id')
    .distinct()
    .limit(GROUPS_AT_ONCE)
    .execute();
  return rows.map((row) => row.group_id);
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

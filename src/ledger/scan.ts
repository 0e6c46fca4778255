import { familyOf } from '../api/id.ts';
import type { Store } from '../store/store.ts';
import type { IndexRow } from '../store/tables.ts';
import { type Condition, conditionsOf, type Filter, matches, sees, type View } from './filter.ts';
import { Group, splitPayloads, type StoredPayloads } from './group.ts';
import { BLOCK_SIZE, blockOf } from './ids.ts';
import type { Claims } from './receipt.ts';

/** A block's records lie in at most `BLOCK_SIZE` groups, so this many rows always hold one whole block. */
const ROWS_AT_ONCE = BLOCK_SIZE + 2;
/** Every call's claims begin with its id. */
const BEFORE_ID = '{"id":"';

type Hit = Pick<IndexRow, 'block' | 'group_id'>;

/** A record where it lies. */
export interface Found {
  readonly claims: Claims;
  readonly group: Group;
  readonly index: number;
}

/** Yields the matching calls whose ids sort before `before`, newest first, in flat memory. */
export async function* scan(store: Store, view: View, filter: Filter, before?: string): AsyncGenerator<Found> {
  const conditions = conditionsOf(view, filter);
  const needle = filter.skill ? `"skill":"${familyOf(filter.skill)}` : '';
  let bound: Condition = (builder) => (before ? builder('block', '<=', blockOf(before)) : builder.and([]));
  for (;;) {
    const pages = await Promise.all(conditions.map((condition) => newestHits(store, condition, bound)));
    // A full page may end in the middle of a block. That block, and all older ones, are left for the next round.
    const unfinished = pages.map((page) => page[ROWS_AT_ONCE - 1]?.block ?? '').reduce(later, '');
    const hits = pages.flat().filter((hit) => hit.block > unfinished);
    if (hits.length === 0 && unfinished) throw new Error('the audit index is damaged: run skillgate audit verify');
    for (const found of await recordsIn(store, hits, needle)) {
      const { claims } = found;
      if ((!before || claims.id < before) && sees(view, claims) && matches(filter, claims)) yield found;
    }
    if (!unfinished) return;
    bound = (builder) => builder('block', '<=', unfinished);
  }
}

/** The calls of these blocks in these groups whose claims contain `needle`, newest first. No other line is parsed. */
export async function recordsIn({ db }: Store, hits: readonly Hit[], needle = ''): Promise<Found[]> {
  if (hits.length === 0) return [];
  const hitsByGroup = Map.groupBy(hits, (hit) => hit.group_id);
  const rows = await db
    .selectFrom('ledger_groups')
    .selectAll()
    .where('id', 'in', [...hitsByGroup.keys()])
    .execute();
  const found: Found[] = [];
  for (const row of rows) {
    const group = new Group(row);
    const starts = (hitsByGroup.get(row.id) ?? []).map(({ block }) => BEFORE_ID + block);
    for (const [index, line] of group.lines.entries()) {
      if (starts.some((start) => line.startsWith(start)) && line.includes(needle))
        found.push({ claims: JSON.parse(line) as Claims, group, index });
    }
  }
  return found.sort((a, b) => (a.claims.id < b.claims.id ? 1 : -1));
}

/** Each record's payloads, or undefined if the group has none, or none any more. */
export async function payloadsOf({ db }: Store, group: Group): Promise<StoredPayloads[] | undefined> {
  const row = await db.selectFrom('ledger_payloads').select('bytes').where('id', '=', group.row.id).executeTakeFirst();
  const parse = (line: string): Partial<Claims> => JSON.parse(line) as Partial<Claims>;
  return row && splitPayloads(group.lines.map(parse), row.bytes);
}

function newestHits({ db }: Store, condition: Condition, bound: Condition): Promise<Hit[]> {
  const hits = db.selectFrom('ledger_index').select(['block', 'group_id']).distinct().where(condition).where(bound);
  return hits.orderBy('block', 'desc').orderBy('group_id', 'desc').limit(ROWS_AT_ONCE).execute();
}

function later(a: string, b: string): string {
  return a > b ? a : b;
}

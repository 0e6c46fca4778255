import { sql } from 'kysely';
import type { Store } from '../store/store.ts';
import type { LedgerEvent } from './events.ts';
import { Group } from './group.ts';

/** Few enough that a commit which waits behind one deletion is not late. */
const GROUPS_AT_ONCE = 64;
const PRUNED = '{"kind":"pruned"';

export async function hasPayloadsBefore(store: Store, before: number): Promise<boolean> {
  return (await oldPayloads(store, before, 0)).length > 0;
}

/** Resolves to the number of groups that lost their payloads. */
export async function deletePayloads(
  store: Store,
  before: number,
  signal: AbortSignal,
  onProgress?: (groups: number) => void,
): Promise<number> {
  let groups = 0;
  let ids = await oldPayloads(store, before, 0);
  while (ids.length > 0 && !signal.aborted) {
    await store.db.deleteFrom('ledger_payloads').where('id', 'in', ids).execute();
    groups += ids.length;
    onProgress?.(groups);
    ids = await oldPayloads(store, before, Math.max(...ids));
  }
  // The write-ahead log still holds the pages as they were.
  if (store.engine === 'sqlite') await sql`pragma wal_checkpoint(truncate)`.execute(store.db);
  return groups;
}

/** The record of a prune that removed the payloads stored at `time`. No index holds events, so this reads the log. */
export async function findPrune({ db }: Store, time: number): Promise<{ before: number; receipt: string } | undefined> {
  const prunes = db.selectFrom('ledger_groups').selectAll().where('claims', 'like', `%${PRUNED}%`);
  for (let bound = Number.MAX_SAFE_INTEGER; ;) {
    const row = await prunes.where('id', '<', bound).orderBy('id', 'desc').limit(1).executeTakeFirst();
    if (!row) return undefined;
    const group = new Group(row);
    for (const [index, line] of group.lines.entries()) {
      if (!line.startsWith(PRUNED)) continue;
      const { before } = JSON.parse(line) as Extract<LedgerEvent, { kind: 'pruned' }>;
      if (before > time) return { before, receipt: group.receipt(index) };
    }
    bound = row.id;
  }
}

async function oldPayloads({ db }: Store, before: number, afterId: number): Promise<number[]> {
  const old = db.selectFrom('ledger_payloads').select('id').where('time', '<', before).where('id', '>', afterId);
  return (await old.orderBy('id').limit(GROUPS_AT_ONCE).execute()).map((row) => row.id);
}

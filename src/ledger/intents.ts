// Whoever deletes an intent's row writes its record, in the same transaction. That is why there is exactly one.
import type { Store } from '../store/store.ts';
import type { IntentRow } from '../store/tables.ts';
import { amend, type Contract, type Draft, draftCall, draftEvent, joinPayloads, withoutPayloads } from './draft.ts';
import { isRecorded } from './query.ts';
import type { Claims } from './receipt.ts';
import type { CallRecord } from './record.ts';

/** How long past a call's deadline its gateway has to record it. */
const GRACE_MS = 10_000;
const SWEPT_AT_ONCE = 16;

export interface Intent {
  readonly row: IntentRow;
  readonly contract: Contract | undefined;
}

export function draftIntent(call: CallRecord, deadline: number, digestsOnly: boolean): Intent {
  const draft = draftCall(call, digestsOnly, true);
  const row = { id: call.id, deadline: Math.ceil(deadline), claims: draft.claims, bytes: joinPayloads([draft]) };
  return { row, contract: draft.contract };
}

/** Some intents whose time is up, as the records that they become. Resolves to none only when none is left. */
export async function abandonedIntents(store: Store): Promise<Draft[]> {
  const overdue = store.db.selectFrom('ledger_intents').where('deadline', '<', Date.now() - GRACE_MS);
  const rows = await overdue.selectAll().limit(SWEPT_AT_ONCE).execute();
  const drafts: Draft[] = [];
  for (const { id, claims, bytes } of rows) {
    // An intent that was slow to commit can arrive after the record of its call's refusal.
    if (await isRecorded(store, id)) await store.db.deleteFrom('ledger_intents').where('id', '=', id).execute();
    else
      drafts.push(amend({ claims, payloads: [bytes], settles: id }, () => ({ executed: 'unknown', abandoned: true })));
  }
  return drafts.length > 0 || rows.length === 0 ? drafts : abandonedIntents(store);
}

/** What to write in place of `drafts`, some of whose intents are gone. Resolves to undefined if none is gone. */
export async function resolveContested(store: Store, drafts: readonly Draft[]): Promise<Draft[] | undefined> {
  const ids = drafts.flatMap((draft) => draft.settles ?? []);
  if (ids.length === 0) return undefined;
  const rows = await store.db.selectFrom('ledger_intents').select('id').where('id', 'in', ids).execute();
  if (rows.length === ids.length) return undefined;
  const present = new Set(rows.map((row) => row.id));
  const ended = new Set(drafts.filter((draft) => !draft.terms?.abandoned).map((draft) => draft.settles));

  const resolved: Draft[] = [];
  for (const draft of drafts) {
    const id = draft.settles;
    if (id === undefined) resolved.push(draft);
    else if (draft.terms?.abandoned) resolved.push(...(present.has(id) && !ended.has(id) ? [draft] : []));
    else if (present.has(id)) resolved.push(draft);
    else if (await isRecorded(store, id)) {
      resolved.push(draftEvent({ kind: 'late', call: JSON.parse(withoutPayloads(draft).claims) as Claims }));
    } else resolved.push({ ...draft, settles: undefined });
  }
  return resolved;
}

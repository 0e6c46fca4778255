// Whoever deletes an intent's row writes its record, in the same transaction. That is why there is exactly one.
import { createHmac } from 'node:crypto';
import type { Store } from '../store/store.ts';
import type { IntentRow } from '../store/tables.ts';
import { amend, type Contract, type Draft, draftCall, draftEvent, joinPayloads, withoutPayloads } from './draft.ts';
import type { Keyring } from './keyring.ts';
import { isRecorded } from './query.ts';
import type { Claims } from './receipt.ts';
import type { CallRecord } from './record.ts';

/** How long past a call's deadline its gateway has to record it. */
const GRACE_MS = 10_000;
const SWEPT_AT_ONCE = 16;
const TAG_LENGTH = 43;

export interface Intent {
  readonly row: IntentRow;
  readonly contract: Contract | undefined;
}

/** Precedes an intent's claims. Without it, whoever can write to the store could have a gateway sign any record. */
function tagOf(secret: Buffer, id: string, claims: string): string {
  return createHmac('sha256', secret).update(`skillgate-intent-v1\n${id}\n${claims}`).digest('base64url');
}

export function draftIntent(call: CallRecord, deadline: number, digestsOnly: boolean, keyring: Keyring): Intent {
  const draft = draftCall(call, digestsOnly, true);
  const claims = tagOf(keyring.secrets()[0] as Buffer, call.id, draft.claims) + draft.claims;
  const row = { id: call.id, deadline: Math.ceil(deadline), claims, bytes: joinPayloads([draft]) };
  return { row, contract: draft.contract };
}

/** Some intents whose time is up, as the records that they become. Resolves to none only when none is left. */
export async function abandonedIntents(store: Store, keyring: Keyring): Promise<Draft[]> {
  const overdue = store.brief.selectFrom('ledger_intents').where('deadline', '<', Date.now() - GRACE_MS);
  const rows = await overdue.selectAll().limit(SWEPT_AT_ONCE).execute();
  const drafts: Draft[] = [];
  for (const row of rows) {
    const { id } = row;
    // An intent that was slow to commit can arrive after the record of its call's refusal.
    if (await isRecorded(store, id)) await store.db.deleteFrom('ledger_intents').where('id', '=', id).execute();
    else drafts.push(draftAbandoned(row, keyring));
  }
  return drafts.length > 0 || rows.length === 0 ? drafts : abandonedIntents(store, keyring);
}

function draftAbandoned({ id, claims: tagged, bytes }: IntentRow, keyring: Keyring): Draft {
  const claims = tagged.slice(TAG_LENGTH);
  if (!keyring.secrets().some((secret) => tagged.startsWith(tagOf(secret, id, claims)))) {
    return { ...draftEvent({ kind: 'unvouched', intent: tagged }), settles: id };
  }
  return amend({ claims, payloads: [bytes], settles: id }, () => ({ executed: 'unknown', abandoned: true }));
}

/** Whether a draft that settles an intent was made from it, and not from the call's end. */
function isSwept({ terms }: Draft): boolean {
  return !terms || terms.abandoned === true;
}

/** What to write in place of `drafts`, some of whose intents are gone. Resolves to undefined if none is gone. */
export async function resolveContested(store: Store, drafts: readonly Draft[]): Promise<Draft[] | undefined> {
  const ids = drafts.flatMap((draft) => draft.settles ?? []);
  if (ids.length === 0) return undefined;
  const rows = await store.db.selectFrom('ledger_intents').select('id').where('id', 'in', ids).execute();
  if (rows.length === ids.length) return undefined;
  const present = new Set(rows.map((row) => row.id));
  const ended = new Set(drafts.filter((draft) => !isSwept(draft)).map((draft) => draft.settles));

  const resolved: Draft[] = [];
  for (const draft of drafts) {
    const id = draft.settles;
    if (id === undefined) resolved.push(draft);
    else if (isSwept(draft)) resolved.push(...(present.has(id) && !ended.has(id) ? [draft] : []));
    else if (present.has(id)) resolved.push(draft);
    else if (await isRecorded(store, id)) {
      resolved.push(draftEvent({ kind: 'late', call: JSON.parse(withoutPayloads(draft).claims) as Claims }));
    } else resolved.push({ ...draft, settles: undefined });
  }
  return resolved;
}

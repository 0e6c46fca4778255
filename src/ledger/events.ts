import type { Claims } from './receipt.ts';
import type { Outcome } from './record.ts';

/** The last group of a chain at some moment. */
export interface Tip {
  readonly chain: number;
  readonly seq: number;
  /** Of the group's head. */
  readonly digest: string;
}

export type Counts = Partial<Record<Outcome, number>>;

/** A record that the ledger writes about itself. Only these have a `kind`. */
export type LedgerEvent =
  /** Begins every chain, and pins the chains before it. The id is random, so no two chains begin alike. */
  | { readonly kind: 'opened'; readonly id: string; readonly after: readonly Tip[] }
  /** Ends an outage. */
  | { readonly kind: 'resumed' }
  | { readonly kind: 'counted'; readonly since: number; readonly counts: Counts }
  | { readonly kind: 'pruned'; readonly before: number }
  /** These calls were recorded after all, when their callers had been told `audit_unavailable`. */
  | { readonly kind: 'unanswered'; readonly calls: readonly string[] }
  /** The end of a call that had already been recorded as abandoned. */
  | { readonly kind: 'late'; readonly call: Claims }
  /** An overdue intent that no key vouches for, as it was found. */
  | { readonly kind: 'unvouched'; readonly intent: string };

export function isEvent(record: Claims | LedgerEvent): record is LedgerEvent {
  return 'kind' in record;
}

export interface GroupRow {
  /** The chain's number times 2^32, plus the group's number within it. */
  id: number;
  head: string;
  signature: string;
  /** One line of JSON for each record. */
  claims: string;
}

interface PayloadsRow {
  id: number;
  time: number;
  /** The stored payloads of a group's records, end to end. */
  bytes: Uint8Array;
}

/** Says that a group has at least one record with these values. */
export interface IndexRow {
  block: string;
  group_id: number;
  /** The place in the group of the first such record. */
  place: number;
  namespace: string | null;
  family: string | null;
  skill: string | null;
  agent: string | null;
  /** The outcome, unless it is `ok`. */
  failure: string | null;
  session: string | null;
  trace: string | null;
  /** Set only for a record that was stored apart from its parent. */
  parent: string | null;
}

export interface IntentRow {
  id: string;
  deadline: number;
  claims: string;
  bytes: Uint8Array;
}

/** The tables of the store itself and of the ledger. Other modules add theirs with `db.$extendTables`. */
export type Tables = {
  store_migrations: { name: string; format: number };
  ledger_groups: GroupRow;
  ledger_payloads: PayloadsRow;
  ledger_index: IndexRow;
  ledger_intents: IntentRow;
  ledger_contracts: { digest: string; contract: string };
  ledger_keys: { kid: string; x: string };
};

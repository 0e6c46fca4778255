import type { Executed, ProblemCode } from '../api/problem.ts';

export type Outcome = 'ok' | 'dry_run' | 'replayed' | ProblemCode;

/** How a call began: at a face of the gateway, or as the child of another call. */
export type Via = 'rest' | 'mcp' | 'example' | 'route' | 'fallback' | 'hook' | 'action' | 'step';

/** What all records of one revision share. The pipeline makes one for each revision, so it can key a cache. */
export interface Stamp {
  readonly id: string;
  readonly namespace: string;
  readonly revision: string;
  readonly image?: string;
  /** The contract as JSON text. The store keeps it once, and claims carry its digest. */
  readonly contract: string;
}

export interface Verdict {
  readonly name: string;
  readonly passed: boolean;
}

export interface Payload {
  /** Exactly what was sent or answered. */
  readonly bytes: Buffer;
  /**
   * Set when `bytes` may hold a secret: what to store in their place, or null for nothing. Their digest is then
   * salted, and only the caller's receipt has the salt.
   */
  readonly redacted?: Buffer | null;
}

/** One call, as the pipeline hands it to the ledger. */
export interface CallRecord {
  readonly id: string;
  readonly parent: string | undefined;
  readonly via: Via;
  /** Milliseconds since the epoch. */
  readonly startedAt: number;
  readonly durationMs: number;
  /** The part of the duration that was spent waiting for the skill. */
  readonly skillMs: number | undefined;
  /** The verified identity; absent when authentication failed. */
  readonly agent: string | undefined;
  /** `X-Agent-ID`, which nobody verified. */
  readonly claimedAgent: string | undefined;
  /** The peer's address. */
  readonly source: string;
  readonly session: string | undefined;
  readonly trace: string | undefined;
  /** The reference as the caller wrote it. */
  readonly requested: string;
  /** Absent when the reference resolved to nothing. */
  readonly stamp: Stamp | undefined;
  /** The id of the substitute that answered, if one did. */
  readonly servedBy: string | undefined;
  readonly outcome: Outcome;
  readonly executed: Executed;
  readonly hooks: readonly Verdict[];
  readonly input: Payload | undefined;
  /** The answer, or the output that was withheld from the caller. */
  readonly output: Payload | undefined;
  /** Redacted JSON text with the problem and what `debug` hooks saw. It is stored and pruned like a payload. */
  readonly notes: string | undefined;
}

/** The ledger as the call pipeline sees it. Its promises reject with the problem `audit_unavailable`. */
export interface Recorder {
  /** False from a failed commit until the store takes writes again, which the ledger finds out by itself. */
  readonly available: boolean;
  /**
   * Makes it durable that a write is about to run. If no record with the same id follows, `intent` becomes the record.
   * `deadline` is when the call will be over at the latest, in milliseconds since the epoch.
   */
  intend(intent: CallRecord, deadline: number): Promise<void>;
  /** Makes a call and all its descendants durable at once, and resolves to the call's `Skill-Receipt`. */
  commit(call: CallRecord, descendants: readonly CallRecord[]): Promise<string>;
}

import type { ProblemCode, SchemaFault } from '../api/problem.ts';

/**
 * What the controller asks of each gateway replica, on its internal port. All are JSON POSTs with the internal token
 * as bearer. The gateway waits up to `CATCH_UP_MS` for its watches, so the controller need not poll.
 */
export const CONTROL_PATHS = { loaded: '/loaded', prove: '/prove', signals: '/signals' } as const;

export const CATCH_UP_MS = 5000;
export const FAILURES_TO_REPAIR = 3;
export const FAILURES_KEPT = 10;

export interface LoadedRequest {
  /** Entry keys, each with the `digestOf` its published text. */
  readonly entries: Readonly<Record<string, string>>;
}

export interface LoadedAnswer {
  /** The keys that this replica does not serve in that form. Pods that have no address yet do not count as served. */
  readonly pending: readonly string[];
}

export interface ProveRequest {
  readonly key: string;
  readonly revision: string;
}

export interface Proof {
  /** `undecided`: something other than the revision's answers stood in the way, so ask again later. */
  readonly verdict: 'proven' | 'failed' | 'undecided';
  readonly passed: number;
  readonly total: number;
  /** Names the first example that did not pass, and why. */
  readonly message: string;
}

/** A long poll. It is answered early when a sleeping skill is wanted, a canary fails or a streak of failures begins. */
export interface SignalsRequest {
  /** The cursor of this replica's last answer. Without it the answer comes at once. */
  readonly after?: number;
  readonly waitMs: number;
}

export interface SignalsAnswer {
  /** Changes when the process restarts, and its counters start again from zero. */
  readonly replica: string;
  readonly cursor: number;
  /** Those of skills that are in a rollout or may sleep, and those that have had a streak. */
  readonly revisions: readonly RevisionSignals[];
}

export interface RevisionSignals {
  readonly key: string;
  readonly revision: string;
  /** Calls that passed or were the skill's fault, and the latter alone. Both only grow. */
  readonly calls: number;
  readonly failures: number;
  /** 0 while a call is in flight or waiting. */
  readonly idleMs: number;
  readonly waiting: number;
  /** Failures since the last success, and how often that count has reached `FAILURES_TO_REPAIR`. */
  readonly streak: number;
  readonly streaks: number;
  readonly recentFailures: readonly Failure[];
  /** The slowest of the latest successes. */
  readonly slowestMs?: number;
}

/** Holds no part of a payload, and nothing that a skill wrote. */
export interface Failure {
  readonly invocation: string;
  readonly at: number;
  readonly code: ProblemCode;
  readonly hook?: string;
  readonly faults?: readonly SchemaFault[];
  /** The last child call that failed. */
  readonly child?: { readonly skill: string; readonly code: ProblemCode };
}

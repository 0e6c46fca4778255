import type { Failure } from '../api/failure.ts';

/**
 * What the controller asks of each gateway replica, on its internal port. All are JSON POSTs with the internal token
 * as bearer. The gateway waits up to `CATCH_UP_MS` for its watches, so the controller need not poll.
 */
export const CONTROL_PATHS = { loaded: '/loaded', prove: '/prove', measure: '/measure', signals: '/signals' } as const;

export const CATCH_UP_MS = 5000;
export const FAILURES_TO_REPAIR = 3;
export const FAILURES_KEPT = 10;
export const PASSES_TO_RECOVER = 10;
export const EXAMPLES_TO_MEASURE = 3;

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

/** Answered with a `Measurement`. */
export interface MeasureRequest extends ProveRequest {
  /** In place of the revision's own. */
  readonly timeoutMs: number;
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
  /** Those of skills that are in a rollout, may sleep or await repair, and those that have had a streak. */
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
  /** When a call last failed in such a streak, unless `PASSES_TO_RECOVER` in a row have passed since. */
  readonly streakAt?: number;
  /** Without those that the breaker held back, which would crowd out their own cause. */
  readonly recentFailures: readonly Failure[];
  /** When each of the latest successes since the last failure ended. */
  readonly recentPasses: readonly number[];
  /** The slowest of the latest successes. */
  readonly slowestMs?: number;
}

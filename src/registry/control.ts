/**
 * What the controller asks of each gateway replica, on its internal port. Both are JSON POSTs with the internal token
 * as bearer. The gateway waits up to `CATCH_UP_MS` for its watches, so the controller need not poll.
 */
export const CONTROL_PATHS = { loaded: '/loaded', prove: '/prove' } as const;

export const CATCH_UP_MS = 5000;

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

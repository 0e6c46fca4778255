/** What `GET /skills/{id}/stats` answers: aggregates over a skill's most recent calls, whoever made them. */
export interface SkillStats {
  readonly id: string;
  /** When the oldest counted call began, in milliseconds since the epoch. Absent with no calls. */
  readonly since?: number;
  readonly calls: number;
  readonly outcomes: Readonly<Record<string, number>>;
  /** Calls that were handed to `fallback.skill`. */
  readonly fallbacks: number;
  /** Of the calls that reached the skill, since quick refusals would flatter it. Absent if none did. */
  readonly latencyMs?: { readonly p50: number; readonly p95: number; readonly p99: number };
  /** The most common first. */
  readonly failures: readonly Failure[];
  /** Equal spans of time, oldest first, the empty ones included. */
  readonly buckets: readonly Bucket[];
}

export interface Failure {
  readonly code: string;
  /** The check that failed, for `verification_failed`. */
  readonly hook?: string;
  readonly count: number;
}

export interface Bucket {
  readonly at: number;
  readonly calls: number;
  readonly failed: number;
  readonly p50?: number;
  readonly p95?: number;
}

import type { Rollout } from '../../api/lifecycle.ts';
import {
  countsSince,
  deadlineOf,
  digestOfPlan,
  stepOf,
  type Aborted,
  type Counts,
  type Progress,
  type Rolling,
} from './progress.ts';

/** All that decides the next move of a proven revision that must earn its calls in steps. */
export interface RolloutFacts {
  readonly plan: Rollout;
  /** Absent until the first step begins. */
  readonly progress?: Progress;
  /** The revision's counters, by gateway process. */
  readonly counters: ReadonlyMap<string, Counts>;
  /** Whether every gateway replica was heard. */
  readonly complete: boolean;
  /** The skill takes no calls by its author's wish, so it cannot be judged. */
  readonly paused: boolean;
  readonly now: number;
}

/** `Shift` stores new progress, and `Observe` leaves things as they are. */
export type Ruling =
  | { readonly name: 'Shift'; readonly progress: Progress }
  | { readonly name: 'Observe' }
  | { readonly name: 'Promote' };

const shift = (progress: Progress): Ruling => ({ name: 'Shift', progress });
const timeOf = (ms: number): string => new Date(ms).toISOString();
const percent = (rate: number): string => `${Number((rate * 100).toPrecision(6))}%`;

function aborted(plan: Rollout, { step, startedAt }: Rolling, cause: string): Aborted {
  return { phase: 'aborted', step, startedAt, plan: digestOfPlan(plan), cause };
}

/** Time spent paused does not count towards the deadline. */
function pauseOrResume({ pausedAt, ...progress }: Rolling, { paused, now }: RolloutFacts): Ruling {
  if (pausedAt === undefined) return shift({ ...progress, pausedAt: timeOf(now) });
  if (paused) return { name: 'Observe' };
  return shift({ ...progress, startedAt: timeOf(Date.parse(progress.startedAt) + now - Date.parse(pausedAt)) });
}

function delayOf(calls: number, minCalls: number, complete: boolean): string {
  if (!complete) return 'a gateway replica could not be asked how it fared';
  return calls < minCalls
    ? `it had answered ${calls} of the step's ${minCalls} calls`
    : 'too few of its pods were ready';
}

/**
 * Failures abort as soon as no run of successes could save the step, whichever replicas report them. Moving on needs
 * every replica's word, and `staffed`: enough ready pods to carry every call.
 */
export function judge(facts: RolloutFacts, progress: Rolling | undefined, staffed: boolean): Ruling {
  const { plan, counters, complete, paused, now } = facts;
  const baseline = Object.fromEntries(counters);
  if (!progress) return shift({ phase: 'rolling', step: 1, startedAt: timeOf(now), baseline });

  const { minCalls } = stepOf(plan, progress);
  const { calls, failures } = countsSince(progress, counters);
  // Divided rather than multiplied, so that 29 of 100 is not above 0.29.
  if (failures / Math.max(calls, minCalls) > plan.maxFailureRate) {
    const limit = `more than ${percent(plan.maxFailureRate)} of ${Math.max(calls, minCalls)}`;
    return shift(aborted(plan, progress, `${failures} of its ${calls} calls failed, which is ${limit}`));
  }
  if (paused || progress.pausedAt !== undefined) return pauseOrResume(progress, facts);
  if (complete && staffed && calls >= minCalls) {
    return progress.step < plan.steps.length
      ? shift({ ...progress, step: progress.step + 1, baseline })
      : { name: 'Promote' };
  }
  if (now < deadlineOf(plan, progress)) return { name: 'Observe' };
  const cause = `at the deadline of ${plan.deadlineSeconds} s, ${delayOf(calls, minCalls, complete)}`;
  return shift(aborted(plan, progress, cause));
}

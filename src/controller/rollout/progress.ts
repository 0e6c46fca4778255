import { hash } from 'node:crypto';
import { z } from 'zod';
import type { Rollout } from '../../api/lifecycle.ts';
import { canonicalJson } from '../../contract/canonical.ts';

const counts = z.object({ calls: z.int(), failures: z.int() });
const position = { step: z.int().min(1), startedAt: z.iso.datetime() };

export const rollingSchema = z.object({
  phase: z.literal('rolling'),
  ...position,
  pausedAt: z.iso.datetime().optional(),
  /** Each gateway process's counters when the step began. They outlive a controller, so counting needs no writes. */
  baseline: z.record(z.string(), counts),
});

export const abortedSchema = z.object({
  phase: z.literal('aborted'),
  ...position,
  /** The `digestOfPlan` that it was judged by. */
  plan: z.string(),
  cause: z.string(),
});

export type Counts = z.output<typeof counts>;
export type Rolling = z.output<typeof rollingSchema>;
export type Aborted = z.output<typeof abortedSchema>;

/** How far a revision has come through its steps. It is stored as the revision's outcome. */
export type Progress = Rolling | Aborted;

export function digestOfPlan(plan: Rollout): string {
  return hash('sha256', canonicalJson(plan)).slice(0, 16);
}

/** Stored progress as it stands under the current plan, which may have been edited. An abort holds for its own plan only. */
export function progressUnder(plan: Rollout, stored: Progress): Progress | undefined {
  if (stored.phase === 'aborted') return stored.plan === digestOfPlan(plan) ? stored : undefined;
  return { ...stored, step: Math.min(stored.step, plan.steps.length) };
}

export function stepOf({ steps }: Rollout, { step }: Progress): Rollout['steps'][number] {
  return steps[step - 1] as Rollout['steps'][number];
}

export function deadlineOf({ deadlineSeconds }: Rollout, { startedAt }: Rolling): number {
  return Date.parse(startedAt) + deadlineSeconds * 1000;
}

/** What the revision has answered in this step, at all gateways. */
export function countsSince({ baseline }: Rolling, counters: ReadonlyMap<string, Counts>): Counts {
  const sum = { calls: 0, failures: 0 };
  for (const [process, { calls, failures }] of counters) {
    const before = baseline[process];
    // A gateway counts from zero again once the revision has left its registry.
    const carriedOn = before !== undefined && before.calls <= calls && before.failures <= failures;
    sum.calls += calls - (carriedOn ? before.calls : 0);
    sum.failures += failures - (carriedOn ? before.failures : 0);
  }
  return sum;
}

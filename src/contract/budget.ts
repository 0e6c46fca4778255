import { sizeOf } from './values.ts';

// Work is counted in steps of roughly 10 ns rather than timed, so that a verdict never depends on the machine's load.
// Evaluation is synchronous, which lets one meter serve every schema and expression without an allocation.
const BASE_STEPS = 2_000_000;
const STEPS_PER_CHARACTER = 40;
const MAX_STEPS = 40_000_000;

class OverBudget extends Error {}

let remaining = 0;
let unmeasured: unknown;

export function spend(steps: number): void {
  remaining -= steps;
  if (remaining < 0) extend();
}

function extend(): void {
  if (unmeasured !== undefined) remaining += Math.min(STEPS_PER_CHARACTER * sizeOf(unmeasured), MAX_STEPS - BASE_STEPS);
  unmeasured = undefined;
  if (remaining < 0) throw new OverBudget('The work budget is spent');
}

/**
 * The result of a job, or undefined if it ran out of steps or of stack. Jobs do not nest.
 * A large subject earns more steps, but is measured only if the base runs out.
 */
export function withinBudget<Subject, Result>(subject: Subject, job: (subject: Subject) => Result): Result | undefined {
  remaining = BASE_STEPS;
  unmeasured = subject;
  try {
    return job(subject);
  } catch (error) {
    if (error instanceof OverBudget || error instanceof RangeError) return undefined;
    throw error;
  } finally {
    unmeasured = undefined;
  }
}

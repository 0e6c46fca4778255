import type { Problem } from '../api/problem.ts';
import { FAILURES_KEPT, FAILURES_TO_REPAIR, type Failure, type RevisionSignals } from '../registry/control.ts';
import type { Call } from './call.ts';

const LATENCIES_KEPT = 32;
const FAULTS_KEPT = 5;

function failureOf(call: Call, { code, options }: Problem): Failure {
  const child = call.tree.descendants.findLast(({ parent, problem }) => parent === call && problem);
  const hook = options.members?.hook;
  return {
    invocation: call.id,
    at: call.startedAt,
    code,
    hook: typeof hook === 'string' ? hook : undefined,
    faults: options.errors?.slice(0, FAULTS_KEPT),
    child: child?.problem && { skill: child.skill?.id ?? child.requested, code: child.problem.code },
  };
}

/** How one revision has fared at this replica, for the controller to judge. */
export class Tally {
  /** Calls that wait for the revision to wake. */
  waiting: number = 0;

  readonly #alert: () => void;
  readonly #latencies: number[] = [];
  #recent: readonly Failure[] = [];
  #calls = 0;
  #failures = 0;
  #streak = 0;
  #streaks = 0;
  #inFlight = 0;
  #lastEnded = Date.now();

  /** `alert` is called when the controller should not wait for its next poll. */
  constructor(alert: () => void) {
    this.#alert = alert;
  }

  get troubled(): boolean {
    return this.#streaks > 0;
  }

  begin(): void {
    this.#inFlight++;
  }

  /** Counts the revision's own answer, before any fallback. Callers' mistakes and examples count neither way. */
  end(call: Call, problem?: Problem): void {
    this.#inFlight--;
    this.#lastEnded = Date.now();
    if (call.tree.example || (problem && !call.blamesSkill(problem))) return;
    this.#calls++;
    if (!problem) {
      this.#streak = 0;
      this.#latencies[(this.#calls - this.#failures - 1) % LATENCIES_KEPT] = call.skillMs ?? 0;
      return;
    }
    this.#failures++;
    this.#recent = [...this.#recent, failureOf(call, problem)].slice(-FAILURES_KEPT);
    const streakBegan = ++this.#streak === FAILURES_TO_REPAIR;
    if (streakBegan) this.#streaks++;
    if (streakBegan || call.skill?.revision === call.skill?.entry.candidate) this.#alert();
  }

  startWaiting(): void {
    if (this.waiting++ === 0) this.#alert();
  }

  read(): Omit<RevisionSignals, 'key' | 'revision'> {
    return {
      calls: this.#calls,
      failures: this.#failures,
      idleMs: this.#inFlight > 0 ? 0 : Date.now() - this.#lastEnded,
      waiting: this.waiting,
      streak: this.#streak,
      streaks: this.#streaks,
      recentFailures: this.#recent,
      slowestMs: this.#latencies.length > 0 ? Math.ceil(Math.max(...this.#latencies)) : undefined,
    };
  }
}

import type { Failure } from '../api/failure.ts';
import type { Problem } from '../api/problem.ts';
import { FAILURES_KEPT, FAILURES_TO_REPAIR, PASSES_TO_RECOVER, type RevisionSignals } from '../registry/control.ts';
import type { Call } from './call.ts';
import { failureOf, rerunnableInput } from './failures.ts';

const LATENCIES_KEPT = 32;

/** How one revision has fared at this replica, for the controller to judge. */
export class Tally {
  /** Calls that wait for the revision to wake. */
  waiting: number = 0;
  /** The input of the last call that timed out and is safe to run again, until the revision recovers. */
  timedOut: Buffer | undefined;

  readonly #alert: () => void;
  readonly #latencies: number[] = [];
  readonly #passedAt: number[] = [];
  #recent: readonly Failure[] = [];
  #calls = 0;
  #failures = 0;
  #streak = 0;
  #streaks = 0;
  #streakAt: number | undefined;
  #passesInARow = 0;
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
      this.#passedAt[this.#passesInARow++ % PASSES_TO_RECOVER] = this.#lastEnded;
      if (this.#passesInARow === PASSES_TO_RECOVER) this.#streakAt = this.timedOut = undefined;
      this.#latencies[(this.#calls - this.#failures - 1) % LATENCIES_KEPT] = call.skillMs ?? 0;
      return;
    }
    this.#failures++;
    this.#passesInARow = this.#passedAt.length = 0;
    const streakBegan = ++this.#streak === FAILURES_TO_REPAIR;
    if (streakBegan) this.#streaks++;
    if (problem.options.symptom !== 'paused') this.#keep(call, problem);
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
      streakAt: this.#streakAt,
      recentFailures: this.#recent,
      recentPasses: this.#passedAt,
      slowestMs: this.#latencies.length > 0 ? Math.ceil(Math.max(...this.#latencies)) : undefined,
    };
  }

  #keep(call: Call, problem: Problem): void {
    this.#recent = [...this.#recent, failureOf(call, problem, this.#lastEnded)].slice(-FAILURES_KEPT);
    if (this.#streak < FAILURES_TO_REPAIR) return;
    this.#streakAt = this.#lastEnded;
    if (problem.code === 'timeout') this.timedOut = rerunnableInput(call);
  }
}

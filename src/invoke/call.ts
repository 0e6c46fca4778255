import type { Json, JsonObject } from '../api/json.ts';
import { EXAMPLES_AGENT } from '../api/names.ts';
import { Problem, PROBLEMS, type Executed } from '../api/problem.ts';
import type { Caller, SignedRequest } from '../identity/caller.ts';
import { newInvocationId } from '../ledger/ids.ts';
import type { Outcome, Verdict, Via } from '../ledger/record.ts';
import type { LiveSkill } from './live-skill.ts';
import type { CallOptions } from './request.ts';
import { childTrace, newTrace, type Trace } from './trace.ts';

/** What a call shares with all its descendants. */
export class CallTree {
  readonly source: string;
  /** The caller's own trace, if it sent one. */
  readonly joined: Trace | undefined;
  readonly descendants: Call[] = [];
  /** Values that some schema marked secret. They are struck from every record of the tree. */
  readonly secrets: Json[] = [];
  options: CallOptions = {};
  /** Absent for an example, which has the rights of its skill's namespace. */
  identity: { readonly caller: Caller; request?: SignedRequest } | undefined;
  example: { readonly safe: boolean } | undefined;

  constructor(source: string, joined: Trace | undefined) {
    this.source = source;
    this.joined = joined;
  }

  get agent(): string | undefined {
    return this.example ? EXAMPLES_AGENT : this.identity?.caller.id;
  }
}

/** Something that waits can be interrupted through this. It costs far less than an AbortSignal. */
export interface Stoppable {
  readonly stopped: Problem | undefined;
  onStop: ((reason: Problem) => void) | undefined;
}

/** One call's progress through the pipeline. Its audit record is made from this. */
export class Call implements Stoppable {
  readonly startedAt: number = Date.now();
  readonly id: string = newInvocationId(this.startedAt);
  readonly tree: CallTree;
  readonly parent: Call | undefined;
  readonly via: Via;
  readonly requested: string;
  readonly trace: Trace;
  readonly verdicts: Verdict[] = [];

  skill: LiveSkill | undefined;
  input: Buffer | undefined;
  context: JsonObject | undefined;
  output: Buffer | undefined;
  servedBy: string | undefined;
  outcome: Outcome | undefined;
  problem: Problem | undefined;
  notes: JsonObject | undefined;
  durationMs: number = 0;
  skillMs: number | undefined;
  /** The input met its schema. */
  accepted: boolean = false;
  intended: boolean = false;
  awaitedWake: boolean = false;
  /** Whether this skill or a descendant ran, and whether one with effects did. */
  ran: Executed = 'no';
  wrote: Executed = 'no';
  /** Of a repeat that got no answer: what is known of the first call with its key. */
  firstExecuted: Executed | undefined;

  stopped: Problem | undefined;
  onStop: ((reason: Problem) => void) | undefined;
  /** On the `performance.now()` clock. */
  deadline: number = Infinity;
  /** The deadline is not the skill's own but a shorter one, so missing it is not the skill's fault. */
  hurried: boolean = false;
  queuedMs: number = 0;

  readonly #began: number = performance.now();
  #timer: NodeJS.Timeout | undefined;

  constructor(tree: CallTree, parent: Call | undefined, via: Via, requested: string) {
    this.tree = tree;
    this.parent = parent;
    this.via = via;
    this.requested = requested;
    this.trace = parent ? childTrace(parent.trace) : (tree.joined ?? newTrace());
    if (parent) tree.descendants.push(this);
  }

  get timeLeft(): number {
    return this.deadline - performance.now();
  }

  /** What the caller may assume. For a skill that can change things, only what could change them counts. */
  get executed(): Executed {
    return this.skill?.reach.effects === 'none' ? this.ran : this.wrote;
  }

  /** A skill is not late if its time was shortened, or mostly spent behind other calls in its queue. */
  blamesSkill({ code }: Problem): boolean {
    if (code !== 'timeout') return PROBLEMS[code].blame === 'skill';
    return !this.hurried && this.queuedMs < (this.skill?.contract.timeoutMs ?? 0) / 2;
  }

  /** This call's ancestors, nearest first. */
  *ancestors(): Generator<Call> {
    for (let call = this.parent; call; call = call.parent) yield call;
  }

  /** Gives the call `timeoutMs` from now, or less if its parent or its caller has less. */
  startClock(timeoutMs: number): void {
    clearTimeout(this.#timer);
    const now = performance.now();
    const inherited = this.parent?.deadline ?? this.#began + (this.tree.options.timeoutMs ?? Infinity);
    this.hurried = inherited < now + timeoutMs;
    this.deadline = this.hurried ? inherited : now + timeoutMs;
    if (this.hurried && this.parent) return;
    const allowed = this.hurried ? Math.ceil(inherited - now) : timeoutMs;
    this.#timer = setTimeout(expire, allowed, this, this.hurried ? this.tree.options.timeoutMs : timeoutMs);
  }

  /** Lets a call that used up its own timeout go on for another, so that its fallback has time to answer. */
  restartClock(timeoutMs: number): void {
    if (this.stopped?.code !== 'timeout' || this.hurried || this.parent?.stopped) return;
    this.stopped = undefined;
    this.startClock(timeoutMs);
  }

  stop(reason: Problem): void {
    if (this.stopped || this.outcome) return;
    this.stopped = reason;
    this.onStop?.(reason);
    this.stopChildren(reason);
  }

  stopChildren(reason: Problem): void {
    for (const call of this.tree.descendants) if (call.parent === this) call.stop(reason);
  }

  /** Notes that the skill was reached, here and in every ancestor. */
  markExecuted(executed: Executed, hasEffects: boolean): void {
    if (executed === 'no') return;
    if (this.ran !== 'unknown') this.ran = executed;
    if (hasEffects && this.wrote !== 'unknown') this.wrote = executed;
    this.parent?.markExecuted(executed, hasEffects);
  }

  finish(outcome: Outcome): void {
    clearTimeout(this.#timer);
    this.outcome = outcome;
    this.durationMs = performance.now() - this.#began;
  }
}

function expire(call: Call, timeoutMs: number | undefined): void {
  call.stop(new Problem('timeout', `${call.skill?.id} did not answer within ${timeoutMs} ms`));
}

/** Waits until `begin` calls back or the call is stopped. `begin` returns what undoes it. */
export function waitFor(call: Stoppable, begin: (done: (failure?: Problem) => void) => () => void): Promise<void> {
  if (call.stopped) return Promise.reject(call.stopped);
  return new Promise((resolve, reject) => {
    const done = (failure?: Problem): void => {
      call.onStop = undefined;
      undo();
      if (failure) reject(failure);
      else resolve();
    };
    const undo = begin(done);
    call.onStop = done;
  });
}

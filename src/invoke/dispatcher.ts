import { Problem, type ProblemCode } from '../api/problem.ts';
import type { Recorder } from '../ledger/record.ts';
import { waitFor, type Call } from './call.ts';
import type { LiveSkill } from './live-skill.ts';
import { recordOf, strikerOf } from './records.ts';
import type { Upstream } from './upstream.ts';
import { mustWake, wake, wakeSecondsOf } from './waker.ts';

const FIRST_BACKOFF_MS = 25;
const LONGEST_BACKOFF_MS = 1000;

/** Faults that say the skill is unwell. A wrong answer to one input says nothing about the next. */
const OUTAGES: ReadonlySet<ProblemCode> = new Set(['skill_failed', 'skill_unavailable', 'timeout']);

function sleep(call: Call, ms: number): Promise<void> {
  return waitFor(call, (done) => {
    const timer = setTimeout(() => done(), ms);
    return () => clearTimeout(timer);
  });
}

/** Whether doing the work again, here or through a fallback, could repeat a write. */
export function mayRepeat(call: Call, skill: LiveSkill): boolean {
  return skill.reach.effects !== 'write' || call.wrote === 'no';
}

/** The latest that a call can end, on the wall clock. It may wait for its skill to wake, and a fallback gets a second timeout. */
export function latestEnd(call: Call, skill: LiveSkill): number {
  const wakeMs = wakeSecondsOf(skill) * 1000;
  const fallbackMs = skill.contract.fallback?.skill ? skill.contract.timeoutMs : 0;
  return Math.ceil(Date.now() + call.timeLeft + wakeMs + fallbackMs);
}

/** Gets a skill's own work done: through its queue and breaker, with a durable intent before a write, and retries. */
export class Dispatcher {
  readonly #upstream: Upstream;
  readonly #recorder: Recorder;

  constructor(upstream: Upstream, recorder: Recorder) {
    this.#upstream = upstream;
    this.#recorder = recorder;
  }

  /** `work` is the body to send to the skill, or for a chain what runs its steps. */
  async dispatch(call: Call, skill: LiveSkill, work: Buffer | (() => Promise<Buffer>)): Promise<Buffer> {
    if (mustWake(call, skill)) await wake(call, skill);
    const { slots } = skill.runtime;
    const { maxConcurrency, retry } = skill.settings;
    const turn = slots.take(maxConcurrency, call.tree.agent ?? '', call);
    if (turn) {
      const queuedAt = performance.now();
      await turn.finally(() => (call.queuedMs = performance.now() - queuedAt));
    }
    try {
      for (let attempt = 1; ; attempt++) {
        try {
          return await (typeof work === 'function' ? work() : this.#attempt(call, skill, work));
        } catch (error) {
          const backoff = Math.min(FIRST_BACKOFF_MS * 2 ** (attempt - 1), LONGEST_BACKOFF_MS) * (1 - Math.random() / 2);
          const worthIt =
            error instanceof Problem && error.retryable && OUTAGES.has(error.code) && backoff < call.timeLeft;
          const allowed = attempt < (retry?.attempts ?? 1) && mayRepeat(call, skill) && !skill.runtime.breaker.open;
          if (!worthIt || !allowed || call.stopped) throw error;
          await sleep(call, backoff);
        }
      }
    } finally {
      slots.release(maxConcurrency);
    }
  }

  async #attempt(call: Call, skill: LiveSkill, body: Buffer): Promise<Buffer> {
    const hasEffects = skill.contract.effects !== 'none';
    // An example is a trial, which must neither be held back by the breaker nor trip it.
    const breaker = call.tree.example ? undefined : skill.runtime.breaker;
    const waitMs = breaker?.open ? breaker.waitMs(performance.now()) : 0;
    if (waitMs > 0) {
      const retryAfterSeconds = Math.ceil(waitMs / 1000);
      throw new Problem('skill_unavailable', `${skill.id} keeps failing, so calls to it are paused`, {
        retryAfterSeconds,
        symptom: 'paused',
      });
    }
    if (hasEffects) await this.#recordIntent(call);
    // The last pod may have left while the call was queued.
    if (mustWake(call, skill)) await wake(call, skill);

    const sentAt = performance.now();
    try {
      const output = await this.#upstream.send(call, skill, body);
      call.markExecuted('yes', hasEffects);
      breaker?.succeeded();
      return output;
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      call.markExecuted(error.executed, hasEffects);
      // With no pod to try there is nothing to protect, and the first ready pod should get calls at once.
      const tried = error.executed !== 'no' || error.cause !== undefined;
      if (error.code === 'skill_rejected') breaker?.succeeded();
      else if (tried && OUTAGES.has(error.code) && call.blamesSkill(error)) breaker?.failed(performance.now());
      throw error;
    } finally {
      call.skillMs = (call.skillMs ?? 0) + performance.now() - sentAt;
    }
  }

  /** Ancestors are included, so that after a crash the write still has its place in the tree. */
  async #recordIntent(write: Call): Promise<void> {
    const striker = strikerOf(write);
    const calls = [write, ...write.ancestors()];
    const end = Math.max(...calls.map((call) => (call.skill ? latestEnd(call, call.skill) : 0)));
    await Promise.all(
      calls.map(async (call) => {
        if (call.intended) return;
        await this.#recorder.intend(recordOf(call, striker), end);
        call.intended = true;
      }),
    );
  }
}

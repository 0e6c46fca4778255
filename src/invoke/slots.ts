import { Problem } from '../api/problem.ts';
import { waitFor, type Stoppable } from './call.ts';

const QUEUE_PER_SLOT = 4;
const SHORTEST_QUEUE = 32;

type Waiter = (failure?: Problem) => void;

/** The calls that can be in flight or waiting. */
export function capacityOf(limit: number): number {
  return limit + Math.max(SHORTEST_QUEUE, limit * QUEUE_PER_SLOT);
}

export function overloaded(): Problem {
  return new Problem('overloaded', 'the skill is at its concurrency limit and its queue is full', {
    retryAfterSeconds: 1,
  });
}

/** Bounds the calls in flight to one revision. Callers wait in turn, so a noisy one delays only itself. */
export class Slots {
  /** A queue for each caller, in the order of their turns. */
  readonly #queues = new Map<string, Set<Waiter>>();
  #waiting = 0;
  #inFlight = 0;

  get inFlight(): number {
    return this.#inFlight;
  }

  /** Takes a slot, at once if one is free. Each one taken must be released. */
  take(limit: number, caller: string, call: Stoppable): Promise<void> | undefined {
    if (this.#inFlight < limit && this.#waiting === 0) {
      this.#inFlight++;
      return undefined;
    }
    if (this.#waiting >= capacityOf(limit) - limit) this.#makeRoomFor(caller);
    return waitFor(call, (waiter) => {
      const queue = this.#queues.get(caller) ?? new Set<Waiter>();
      this.#queues.set(caller, queue.add(waiter));
      this.#waiting++;
      return () => {
        this.#waiting--;
        queue.delete(waiter);
        if (queue.size === 0) this.#queues.delete(caller);
      };
    });
  }

  release(limit: number): void {
    this.#inFlight--;
    if (this.#waiting === 0) return;
    for (const [caller, queue] of this.#queues) {
      if (this.#inFlight >= limit) return;
      // Setting the key anew moves this caller to the back, where the loop meets it again.
      this.#queues.delete(caller);
      this.#queues.set(caller, queue);
      this.#inFlight++;
      queue.values().next().value?.();
    }
  }

  /** Turns away the newest call of whoever has the most waiting. */
  #makeRoomFor(caller: string): void {
    const longest = this.#queues.values().reduce((a, b) => (b.size > a.size ? b : a));
    if (longest.size <= (this.#queues.get(caller)?.size ?? 0) + 1) throw overloaded();
    [...longest].at(-1)?.(overloaded());
  }
}

import { Problem } from '../api/problem.ts';

const MAX_WAITING_CALLS = 512;
const MAX_WAITING_CHARACTERS = 16 * 2 ** 20;

/** Runs a fixed number of calls at once, in order of arrival. What waits is bounded in count and in size. */
export class CallQueue {
  readonly #waiting = new Set<() => void>();
  #waitingCharacters = 0;
  #free: number;

  constructor(concurrency: number) {
    this.#free = concurrency;
  }

  async run<Result>(input: string, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    signal.throwIfAborted();
    if (this.#free > 0) this.#free--;
    else await this.#turn(input.length, signal);
    try {
      signal.throwIfAborted();
      return await work();
    } finally {
      const [next] = this.#waiting;
      if (next) next();
      else this.#free++;
    }
  }

  #turn(characters: number, signal: AbortSignal): Promise<void> {
    if (this.#waiting.size >= MAX_WAITING_CALLS || this.#waitingCharacters >= MAX_WAITING_CHARACTERS) {
      throw new Problem('overloaded', 'Too many calls are waiting for this skill');
    }
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        this.#waiting.delete(start);
        this.#waitingCharacters -= characters;
        signal.removeEventListener('abort', giveUp);
      };
      const start = (): void => {
        leave();
        resolve();
      };
      const giveUp = (): void => {
        leave();
        reject(signal.reason);
      };
      this.#waiting.add(start);
      this.#waitingCharacters += characters;
      signal.addEventListener('abort', giveUp);
    });
  }
}

import { setImmediate as nextTurn } from 'node:timers/promises';

const TURN_MS = 2;

/** Does `job` for each item in order, in turns short enough that a gateway on this thread goes on answering. */
export async function paced<T>(items: Iterable<T>, job: (item: T) => void | Promise<void>): Promise<void> {
  let turnEnds = performance.now() + TURN_MS;
  for (const item of items) {
    await job(item);
    if (performance.now() < turnEnds) continue;
    await nextTurn();
    turnEnds = performance.now() + TURN_MS;
  }
}

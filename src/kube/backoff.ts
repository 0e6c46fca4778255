import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_DELAY_MS = 100;

/** Doubles with each failure in a row. The jitter keeps replicas that failed together from returning together. */
export function backoffMs(failures: number, maxMs: number): number {
  return Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), maxMs) * (0.5 + Math.random() / 2);
}

/** Ends early, and quietly, when `signal` aborts. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => undefined);
}

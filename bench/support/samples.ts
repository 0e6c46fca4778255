/** The sample that `share` of all samples do not exceed. */
export function percentile(samples: readonly number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(samples.length * share) - 1)];
}

export function median(samples: readonly number[]): number {
  return percentile(samples, 0.5);
}

/** The median of each figure, over rounds that all have the same figures. */
export function medians<Key extends string>(rounds: readonly Record<Key, number>[]): Record<Key, number> {
  const keys = Object.keys(rounds[0]) as Key[];
  return Object.fromEntries(keys.map((key) => [key, median(rounds.map((round) => round[key]))])) as Record<Key, number>;
}

export async function elapsedMs(job: () => unknown): Promise<number> {
  const began = performance.now();
  await job();
  return performance.now() - began;
}

/** Runs `job` once after another, and gives each result. */
export async function repeat<T>(count: number, job: (index: number) => T | Promise<T>): Promise<T[]> {
  const results: T[] = [];
  while (results.length < count) results.push(await job(results.length));
  return results;
}

export function timesMs(count: number, job: (index: number) => unknown): Promise<number[]> {
  return repeat(count, (index) => elapsedMs(() => job(index)));
}

/** Does `job` for each item, `width` at a time. */
export async function inParallel<T>(width: number, items: Iterable<T>, job: (item: T) => unknown): Promise<void> {
  const waiting = Iterator.from(items);
  await Promise.all(
    Array.from({ length: width }, async () => {
      for (const item of waiting) await job(item);
    }),
  );
}

import { LRUCache } from 'lru-cache';
import { Problem } from '../api/problem.ts';
import type { Grant } from './grants.ts';

/** Past this many, the bucket that has been idle for longest is forgotten, which refills it. */
const MAX_BUCKETS = 50_000;

/** One grant's limit on one caller. */
export interface Rate {
  readonly key: string;
  readonly grant: string;
  readonly perSecond: number;
  readonly burst: number;
}

interface Bucket {
  tokens: number;
  filledAt: number;
}

export function rateOf({ name, spec }: Grant, caller: string): Rate | undefined {
  if (!spec.rateLimit) return undefined;
  const { perSecond, burst = Math.ceil(perSecond) } = spec.rateLimit;
  return { key: `${name} ${caller}`, grant: name, perSecond, burst };
}

/** This replica's token buckets. */
export class RateLimits {
  readonly #buckets = new LRUCache<string, Bucket>({ max: MAX_BUCKETS });

  /** Takes a token for every rate, or for none. */
  take(rates: readonly Rate[]): void {
    const now = performance.now();
    let slowest: Rate | undefined;
    let wait = 0;
    const buckets = rates.map((rate) => {
      const bucket = this.#refill(rate, now);
      const seconds = (1 - bucket.tokens) / rate.perSecond;
      if (seconds > wait) [slowest, wait] = [rate, seconds];
      return bucket;
    });
    if (slowest) {
      const detail = `The grant ${slowest.grant} allows ${slowest.perSecond} calls a second, in bursts of ${slowest.burst}.`;
      throw new Problem('rate_limited', detail, { retryAfterSeconds: Math.ceil(wait) });
    }
    for (const bucket of buckets) bucket.tokens -= 1;
  }

  #refill({ key, perSecond, burst }: Rate, now: number): Bucket {
    let bucket = this.#buckets.get(key);
    if (!bucket) this.#buckets.set(key, (bucket = { tokens: burst, filledAt: now }));
    bucket.tokens = Math.min(burst, bucket.tokens + ((now - bucket.filledAt) / 1000) * perSecond);
    bucket.filledAt = now;
    return bucket;
  }
}

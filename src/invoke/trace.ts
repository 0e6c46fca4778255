import { randomFillSync } from 'node:crypto';

/** A place in a W3C trace. */
export interface Trace {
  readonly traceId: string;
  readonly spanId: string;
  readonly parentSpanId: string | undefined;
  readonly sampled: boolean;
}

const TRACEPARENT = /^(?!ff)[\da-f]{2}-(?!0{32})([\da-f]{32})-(?!0{16})([\da-f]{16})-([\da-f]{2})(?:-|$)/;

// One request to the random source serves hundreds of calls.
const pool = Buffer.alloc(8192);
let used = pool.length;

function randomHex(bytes: number): string {
  if (used + bytes > pool.length) {
    randomFillSync(pool);
    used = 0;
  }
  return pool.toString('hex', used, (used += bytes));
}

/** Continues the caller's trace. As the standard asks, a malformed header counts as none. */
export function joinTrace(traceparent: unknown): Trace | undefined {
  if (typeof traceparent !== 'string') return undefined;
  const [, traceId, parentSpanId, flags = ''] = TRACEPARENT.exec(traceparent) ?? [];
  if (traceId === undefined) return undefined;
  return { traceId, spanId: randomHex(8), parentSpanId, sampled: (Number.parseInt(flags, 16) & 1) === 1 };
}

export function newTrace(): Trace {
  return { traceId: randomHex(16), spanId: randomHex(8), parentSpanId: undefined, sampled: true };
}

export function childTrace({ traceId, spanId, sampled }: Trace): Trace {
  return { traceId, spanId: randomHex(8), parentSpanId: spanId, sampled };
}

export function traceparentOf({ traceId, spanId, sampled }: Trace): string {
  return `00-${traceId}-${spanId}-${sampled ? '01' : '00'}`;
}

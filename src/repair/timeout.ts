import { MAX_TIMEOUT_MS } from '../api/contract-fields.ts';
import { mostly, type Evidence, type Finding } from './evidence.ts';

const PATIENCE = 10;
const MIN_PATIENCE_MS = 5000;
const HEADROOM = 2;
const STEP_MS = 100;
/** Answers that take this much of the timeout show that it cuts through the usual latencies. */
const CLOSE = 0.8;

/** The deadline under which a revision is measured. */
export function patienceFor(timeoutMs: number): number {
  return Math.min(Math.max(timeoutMs * PATIENCE, MIN_PATIENCE_MS), MAX_TIMEOUT_MS);
}

function unproven({ measurement }: Evidence): string {
  switch (measurement?.outcome) {
    case undefined:
      return 'Its latency is being measured under a longer deadline.';
    case 'nothing-to-run':
      return 'Its latency is unknown, since no call may be repeated. Give it an example with safe: true.';
    case 'silent':
      return 'It gave no answer under a much longer deadline either, so it hangs. Look at what it waits for.';
    case 'failed':
      return 'Given more time, it failed in another way. The audit record of that call says how.';
    case 'answered':
      return 'Measured alone, it answered in good time, so look at its load and at the inputs of these calls.';
  }
}

/** Proposes a longer timeout only on the strength of an answer that was seen to need it. */
export function timeout(evidence: Evidence): Finding | undefined {
  if (!mostly(evidence, ({ code }) => code === 'timeout' && code)) return undefined;
  const { timeoutMs, measurement, slowestMs = 0 } = evidence;
  const neededMs = measurement?.outcome === 'answered' ? Math.max(measurement.ms, slowestMs) : slowestMs;
  const hopeful = measurement?.outcome === 'answered' || measurement?.outcome === 'nothing-to-run';
  if (!hopeful || neededMs < timeoutMs * CLOSE)
    return { reason: 'Timeout', diagnosis: `Calls pass the timeout of ${timeoutMs} ms. ${unproven(evidence)}` };
  const proposedMs = Math.min(Math.ceil((neededMs * HEADROOM) / STEP_MS) * STEP_MS, MAX_TIMEOUT_MS);
  return {
    reason: 'TimeoutTooShort',
    diagnosis: `Calls pass the timeout of ${timeoutMs} ms, and a good answer was measured at ${neededMs} ms.`,
    proposal: { patch: { timeoutMs: proposedMs } },
  };
}

import type { Failure } from '../../api/failure.ts';
import { MAX_DIAGNOSIS_LENGTH, type RepairStatus } from '../../api/repair.ts';
import { FAILURES_KEPT, FAILURES_TO_REPAIR, PASSES_TO_RECOVER } from '../../registry/control.ts';
import type { Finding } from '../../repair/evidence.ts';
import { summaryOf } from '../../repair/proposals.ts';
import { UNEXPLAINED } from '../../repair/rules.ts';
import type { Reading } from '../signals/readings.ts';

/** The time of the last failure that a repair has taken in. It is on the gateways' clock, as the signals are. */
function lastNoted(status: RepairStatus | undefined): number {
  return Math.max(0, ...(status?.failures ?? []).map(({ at }) => Date.parse(at)));
}

function latest<T extends { readonly at: number }>(failures: readonly T[]): T[] {
  return failures.toSorted((a, b) => a.at - b.at).slice(-FAILURES_KEPT);
}

/** Enough calls have passed since the last failure anywhere. Silence is no recovery. */
export function hasRecovered({ complete, replicas }: Reading, status: RepairStatus | undefined): boolean {
  const failedAt = Math.max(lastNoted(status), ...replicas.map(({ recentFailures }) => recentFailures.at(-1)?.at ?? 0));
  const passes = replicas.flatMap(({ recentPasses }) => recentPasses).filter((at) => at > failedAt);
  return complete && passes.length >= PASSES_TO_RECOVER;
}

/** Whether a replica has had a streak that no resolved repair accounts for. */
export function hasNewStreak({ replicas }: Reading, resolved: RepairStatus | undefined): boolean {
  return replicas.some(({ streakAt = 0 }) => streakAt > lastNoted(resolved));
}

/** The failures to explain. Stray ones from before a streak would outvote it. */
export function failuresToExplain({ replicas }: Reading): Failure[] {
  const streaks = replicas.flatMap(({ streak, recentFailures }) =>
    streak >= FAILURES_TO_REPAIR ? recentFailures.slice(-streak) : [],
  );
  return latest(streaks.length > 0 ? streaks : replicas.flatMap(({ recentFailures }) => recentFailures));
}

/** Adds to those that are noted already, which a gateway that restarted no longer knows. */
export function failuresToNote({ replicas }: Reading, noted: RepairStatus['failures'] = []): RepairStatus['failures'] {
  const all = [
    ...noted.map((failure) => ({ ...failure, at: Date.parse(failure.at) })),
    ...replicas.flatMap(({ recentFailures }) => recentFailures),
  ];
  const distinct = new Map(all.map((failure) => [failure.invocation, failure]));
  return latest([...distinct.values()]).map(({ invocation, at, code }) => ({
    invocation,
    at: new Date(at).toISOString(),
    code,
  }));
}

/** Evidence fades, as when a killed pod is replaced or a gateway restarts, and a repair should not forget with it. */
export function supersedes(finding: Finding, status: RepairStatus): boolean {
  if (finding.reason === UNEXPLAINED) return status.reason === UNEXPLAINED && status.model === undefined;
  const vaguer = ['Timeout', 'PodsDown', 'NeedsMaintenance', status.reason].includes(finding.reason);
  return !(vaguer && status.proposal && status.model === undefined && status.reason !== 'NeedsMaintenance');
}

export function findingFields({ reason, diagnosis, proposal, model }: Finding): Finding & { summary?: string } {
  const clipped = diagnosis.slice(0, MAX_DIAGNOSIS_LENGTH).toWellFormed();
  return { reason, diagnosis: clipped, model, proposal, summary: proposal && summaryOf(proposal) };
}

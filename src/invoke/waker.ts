import { Problem } from '../api/problem.ts';
import { waitFor, type Call } from './call.ts';
import type { LiveSkill } from './live-skill.ts';
import { capacityOf, overloaded } from './slots.ts';

export function wakeSecondsOf({ entry }: LiveSkill): number {
  return entry.scaleToZero?.wakeSeconds ?? 0;
}

/** A call waits for a wake only once, so that its end stays bounded. */
export function mustWake(call: Call, skill: LiveSkill): boolean {
  return skill.entry.scaleToZero !== undefined && !call.awaitedWake && !skill.reachable;
}

/** Holds a call until its sleeping skill has a pod. The skill's own timeout starts only then. */
export async function wake(call: Call, skill: LiveSkill): Promise<void> {
  const wakeSeconds = wakeSecondsOf(skill);
  const { tally } = skill.runtime;
  if (tally.waiting >= capacityOf(skill.settings.maxConcurrency)) throw overloaded();
  call.awaitedWake = true;
  tally.startWaiting();
  call.startClock(wakeSeconds * 1000);
  try {
    await waitFor(call, (done) => skill.onReachable(done));
  } catch (error) {
    if (call.stopped?.code !== 'timeout' || call.hurried) throw error;
    throw new Problem('skill_unavailable', `${skill.id} was asleep, and did not wake within ${wakeSeconds} s`);
  } finally {
    tally.waiting--;
  }
  call.startClock(skill.contract.timeoutMs);
}

import { Problem } from '../api/problem.ts';
import { waitFor, type Call } from './call.ts';
import type { LiveSkill } from './live-skill.ts';
import { capacityOf, overloaded } from './slots.ts';

/** Holds a call until its sleeping skill has a pod. The skill's own timeout starts only then. */
export async function wake(call: Call, skill: LiveSkill, wakeSeconds: number): Promise<void> {
  const { tally } = skill.runtime;
  if (tally.waiting >= capacityOf(skill.settings.maxConcurrency)) throw overloaded();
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

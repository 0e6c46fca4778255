import { scaleToZeroSchema, type ScaleToZero } from '../../api/lifecycle.ts';
import type { Stored } from '../objects.ts';
import { isReady } from '../status/status-writer.ts';
import { sleepOf, type Sleep, type SleepFacts } from './sleep.ts';

export interface Rest extends Sleep {
  /** What gateways are told, so that they hold calls for a pod. */
  readonly policy: ScaleToZero;
}

/** Follows the serving pods of one skill in and out of sleep. */
export class Sleeper {
  #policy: ScaleToZero | undefined;
  #asleepAt: number | undefined;

  /** Undefined for a skill that does not sleep. Like a setting, the policy applies whatever else is wrong with the spec. */
  assess(stored: Stored, facts: Omit<SleepFacts, 'policy' | 'awakeMs'>): Rest | undefined {
    const wanted = scaleToZeroSchema.safeParse(stored.spec?.scaleToZero).data;
    const hasPods = facts.pods.wanted !== 0 && facts.pods.ready > 0;
    // Removed in its sleep, it still holds calls until the pods are back.
    const policy = (this.#policy = wanted ?? (hasPods ? undefined : this.#policy));
    if (!policy) return undefined;

    const now = performance.now();
    // An earlier controller may have begun to wake it.
    this.#asleepAt ??= isReady(stored) ? now : -Infinity;
    if (facts.pods.wanted === 0) this.#asleepAt = now;
    const sleep = sleepOf({ ...facts, policy, awakeMs: now - this.#asleepAt });
    return !wanted && sleep.state === 'asleep' ? { state: 'waking', policy } : { ...sleep, policy };
  }
}

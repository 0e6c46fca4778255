import type { ScaleToZero } from '../../api/lifecycle.ts';
import type { PodHealth } from '../revisions/pod-health.ts';
import type { Reading } from '../signals/readings.ts';

/** Gateways' idle times are only so fresh, and looking sooner would show the same one. */
const SOONEST_MS = 200;

export interface SleepFacts {
  readonly policy: ScaleToZero;
  readonly pods: Pick<PodHealth, 'wanted' | 'ready' | 'trouble'>;
  readonly reading: Pick<Reading, 'waiting' | 'idleMs'>;
  /** Its pods are needed however idle they are. */
  readonly needed: boolean;
  /** How long ago the skill was last asleep. */
  readonly awakeMs: number;
}

export interface Sleep {
  /** `waking`: it has no ready pod yet, and nothing says that none will come in time. */
  readonly state: 'awake' | 'asleep' | 'waking';
  /** When the state could change with no event to say so. */
  readonly recheckMs?: number;
}

/**
 * The Deployment's replica count is the only record of sleep, so a new controller finds the skill as it was left. Only
 * a waiting call ends sleep, and only every replica's word begins it: silence changes nothing.
 */
export function sleepOf({ policy, pods, reading, needed, awakeMs }: SleepFacts): Sleep {
  if (pods.wanted === 0) return { state: reading.waiting > 0 ? 'waking' : 'asleep' };
  // Pods that never become ready stay, or sleep would hide their fault, and a slow start would never finish.
  if (pods.ready === 0) {
    const recheckMs = policy.wakeSeconds * 1000 - awakeMs;
    return recheckMs > 0 && !pods.trouble ? { state: 'waking', recheckMs } : { state: 'awake' };
  }
  if (needed || reading.idleMs === undefined) return { state: 'awake' };
  const leftMs = policy.idleSeconds * 1000 - reading.idleMs;
  return leftMs > 0 ? { state: 'awake', recheckMs: Math.max(leftMs, SOONEST_MS) } : { state: 'asleep' };
}

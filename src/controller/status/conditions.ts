import type { Condition } from '../../api/status.ts';
import type { Trouble } from '../trouble.ts';

const MAX_MESSAGE_LENGTH = 2048;

/** `progressing` ends without anyone's help, `stalled` needs someone to act, and `idle` is what the author asked for. */
export interface Standing extends Trouble {
  readonly state: 'ready' | 'progressing' | 'stalled' | 'idle';
}

export interface Report {
  readonly standing: Standing;
  /** Things that are wrong although calls may succeed. */
  readonly warnings?: readonly Trouble[];
}

/** As kstatus has it, the conditions that mean something is amiss are present only while they are true. */
export function conditionsOf(
  { standing, warnings = [] }: Report,
  before: readonly Condition[],
  generation: number,
  now: Date,
): Condition[] {
  const condition = (type: string, holds: boolean, { reason, message }: Trouble): Condition => {
    const status = holds ? 'True' : 'False';
    const unchanged = before.find((earlier) => earlier.type === type && earlier.status === status);
    return {
      type,
      status,
      reason,
      message: message.slice(0, MAX_MESSAGE_LENGTH).toWellFormed(),
      observedGeneration: generation,
      lastTransitionTime: unchanged?.lastTransitionTime ?? now.toISOString().replace(/\.\d+/, ''),
    };
  };
  const conditions = [condition('Ready', standing.state === 'ready', standing)];
  if (standing.state === 'progressing') conditions.push(condition('Reconciling', true, standing));
  if (standing.state === 'stalled') conditions.push(condition('Stalled', true, standing));
  const [warning] = warnings;
  if (warning)
    conditions.push(
      condition('Degraded', true, { ...warning, message: warnings.map(({ message }) => message).join(' ') }),
    );
  return conditions;
}

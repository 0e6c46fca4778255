import { ANNOTATIONS } from '../../api/names.ts';
import type { RolloutNotice } from '../../api/notices.ts';
import type { Revision } from '../../registry/entry.ts';
import type { Standing } from '../status/conditions.ts';
import type { RolloutFacts } from './judge.ts';
import { stepOf } from './progress.ts';

const REMEDY = `Correct the skill. To try this revision again, edit rollout or change the annotation ${ANNOTATIONS.restartedAt}.`;

/** It holds no running count, so the registry and status are written only when the step changes. */
export function noticeOf(revision: Revision, { plan, progress, paused }: RolloutFacts): RolloutNotice | undefined {
  if (!progress) return undefined;
  const { steps, maxFailureRate } = plan;
  const { step, startedAt } = progress;
  const { weight, minCalls } = stepOf(plan, progress);
  const notice = { revision: revision.name, id: revision.contract.id, step, steps, maxFailureRate, startedAt };
  const [subject, place] = [`Revision ${revision.name}`, `step ${step} of ${steps.length}`];
  if (progress.phase === 'aborted') {
    const message = `${subject} was aborted at ${place}: ${progress.cause}.`;
    return { ...notice, state: 'aborted', weight: 0, message };
  }
  const message = paused
    ? `${subject} waits at ${place} while the skill is disabled or has no replicas.`
    : `${subject} is at ${place}: it takes ${weight}% of calls until it has answered ${minCalls}.`;
  return { ...notice, state: 'progressing', weight: paused ? 0 : weight, message };
}

export function rolloutStanding({ state, weight, message }: RolloutNotice): Standing {
  if (state === 'aborted') return { state: 'stalled', reason: 'RolloutAborted', message: `${message} ${REMEDY}` };
  return weight === 0
    ? { state: 'idle', reason: 'RolloutPaused', message }
    : { state: 'progressing', reason: 'RollingOut', message };
}

/** For the column of `kubectl get skills`. */
export function rolloutSummary({ state, step, steps, weight }: RolloutNotice): string {
  return `${step}/${steps.length} ${state === 'aborted' ? state : `at ${weight}%`}`;
}

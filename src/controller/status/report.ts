import { ANNOTATIONS } from '../../api/names.ts';
import type { Assessment } from '../reconciling/assessment.ts';
import type { Report, Standing } from './conditions.ts';
import type { PodHealth } from '../revisions/pod-health.ts';
import { selectorOf } from '../resources/metadata.ts';
import { rolloutStanding, rolloutSummary } from '../rollout/story.ts';
import type { Details } from './status-writer.ts';
import type { Trouble } from '../trouble.ts';

/** Normal while a folder of manifests is being applied in no particular order. */
const PASSING = new Set(['DependencyMissing', 'ServiceMissing']);

const progressing = (trouble: Trouble | undefined): Standing | undefined =>
  trouble && { state: 'progressing', ...trouble };

function awaitingPods({ trouble, mounts }: PodHealth): Standing {
  if (trouble) return { state: 'stalled', ...trouble };
  const needs = mounts.length > 0 ? ` They start only once these exist: ${mounts.join(', ')}.` : '';
  return { state: 'progressing', reason: 'PodsNotReady', message: `Waiting for pods to answer GET /healthz.${needs}` };
}

function proving({ facts: { candidate } }: Assessment): Standing | undefined {
  if (candidate?.failure) {
    const message = `${candidate.failure.message}. Correct the skill or the example. The examples are tried again now and then; change the annotation ${ANNOTATIONS.restartedAt} to try at once.`;
    return { state: 'stalled', reason: 'ExamplesFailed', message };
  }
  if (candidate?.proof) {
    return progressing({
      reason: 'ProofDelayed',
      message: `The examples could not be run, and will be tried again: ${candidate.proof.message}`,
    });
  }
  return progressing(candidate?.pods && { reason: 'Proving', message: 'Running the examples.' });
}

/** A step or an abort is announced only once the registry has it. */
function rollingOut({ rollout, facts: { candidate, delivery } }: Assessment): Standing | undefined {
  if (!rollout || delivery.stage === 'writing') return progressing(delivery.trouble);
  const trouble = rollout.state === 'progressing' ? candidate?.pods?.trouble : undefined;
  return trouble ? { state: 'stalled', ...trouble } : rolloutStanding(rollout);
}

/** Undefined for a step that is over in a moment, and not worth a write. */
function standingOf(assessment: Assessment): Standing | undefined {
  const { verdict, facts, serving } = assessment;
  switch (verdict.name) {
    case 'Refuse':
      return { state: PASSING.has(verdict.trouble.reason) ? 'progressing' : 'stalled', ...verdict.trouble };
    case 'Claim':
      return progressing(assessment.claimTrouble);
    case 'AwaitPods':
      return awaitingPods(verdict.pods);
    case 'Prove':
      return proving(assessment);
    case 'Observe':
    case 'Aborted':
      return rollingOut(assessment);
    case 'AwaitRegistry':
    case 'AwaitGateways':
      return progressing(facts.delivery.trouble);
    case 'Disabled':
      return { state: 'idle', reason: 'Disabled', message: 'Calls are refused. Set state: active to take them again.' };
    case 'NoReplicas':
      return { state: 'idle', reason: 'NoReplicas', message: 'No pod runs. Raise replicas to take calls.' };
    case 'Asleep':
      return { state: 'ready', reason: 'Asleep', message: 'No pod runs while the skill is idle. A call wakes it.' };
    case 'Waking':
      return { state: 'ready', reason: 'Waking', message: 'Pods are starting, and calls wait for them.' };
    case 'Ready':
      return { state: 'ready', reason: 'Published', message: `Revision ${serving?.revision.name} takes calls.` };
    default:
      return undefined;
  }
}

/** `setback` is what went wrong while acting on the verdict. */
export function reportOf(assessment: Assessment, setback: Trouble | undefined): Report | undefined {
  const { serving, candidate, verdict, warnings } = assessment;
  const standing: Standing | undefined = setback ? { state: 'stalled', ...setback } : standingOf(assessment);
  if (!standing) return undefined;
  if (!serving || !(candidate || verdict.name === 'Refuse')) return { standing, warnings };
  const message = `${standing.message.replace(/\.?$/, '.')} Revision ${serving.revision.name} still serves.`;
  return { standing: { ...standing, message }, warnings };
}

function examplesOf({ serving, candidate, facts }: Assessment): string | undefined {
  const total = (candidate ?? serving)?.revision.contract.examples.length;
  const { proven, failure } = facts.candidate ?? {};
  const passed = candidate && !proven ? (failure?.passed ?? 0) : total;
  return total === undefined ? undefined : `${passed}/${total}`;
}

export function detailsOf(assessment: Assessment): Details {
  const { stored, serving, candidate, rollout, facts } = assessment;
  const front = serving ?? candidate;
  const selector = front?.revision.target.type === 'pods' ? selectorOf(front.resource, front.revision.name) : undefined;
  return {
    servingRevision: serving?.revision.name,
    candidateRevision: candidate?.revision.name,
    examples: examplesOf(assessment),
    rollout: rollout && rolloutSummary(rollout),
    imageDigest: serving?.outcome.imageDigest,
    // The scale subresource cannot be read while this is absent.
    replicas: stored.kind === 'Skill' ? (facts.servingPods?.replicas ?? 0) : undefined,
    readyReplicas: facts.servingPods?.ready,
    selector:
      selector &&
      Object.entries(selector)
        .map((pair) => pair.join('='))
        .join(','),
  };
}

import type { Proof } from '../../registry/control.ts';
import type { PodHealth } from '../revisions/pod-health.ts';
import type { Delivery } from '../publishing/publisher.ts';
import { judge, type RolloutFacts, type Ruling } from '../rollout/judge.ts';
import type { Rest } from '../sleep/sleeper.ts';
import type { Trouble } from '../trouble.ts';

interface Failure {
  readonly passed: number;
  readonly message: string;
}

/** The current spec, while it is not yet the one that serves. */
export interface CandidateFacts {
  readonly claimed: boolean;
  /** Whether its ControllerRevision exists and is the newest. */
  readonly recorded: boolean;
  readonly examples: number;
  /** Absent for a revision that needs no pods. */
  readonly pods?: PodHealth;
  /** The stored result of an earlier proof that failed. */
  readonly failure?: Failure;
  readonly proof?: Proof;
  /** Whether it has passed its examples, perhaps before a restart. */
  readonly proven: boolean;
  /** Absent if it may take every call at once. */
  readonly rollout?: RolloutFacts;
}

/** All that decides a resource's next step. */
export interface Facts {
  /** What the gate has against the current spec. */
  readonly objection?: Trouble;
  readonly candidate?: CandidateFacts;
  readonly servingPods?: PodHealth;
  /** Absent unless the serving revision may sleep. */
  readonly rest?: Rest;
  readonly replicas: number;
  readonly disabled: boolean;
  readonly delivery: Delivery;
}

/** In the order in which a revision meets them. */
export type Verdict =
  | { readonly name: 'Refuse'; readonly trouble: Trouble }
  | { readonly name: 'Claim' | 'Record' }
  | { readonly name: 'AwaitPods'; readonly pods: PodHealth }
  | { readonly name: 'AwaitRegistry' }
  | { readonly name: 'Prove' }
  | { readonly name: 'Reject'; readonly failure: Failure }
  | Ruling
  | { readonly name: 'Aborted' }
  | { readonly name: 'AwaitGateways' }
  | { readonly name: 'Disabled' | 'NoReplicas' | 'Asleep' | 'Waking' | 'Ready' };

/** A revision must not take over with fewer ready pods than are carrying the load now. */
function podsNeeded({ replicas, servingPods }: Facts): number {
  return Math.max(1, Math.min(replicas, servingPods?.ready ?? 0));
}

function beforeProof({ pods, proof, failure }: CandidateFacts, { delivery }: Facts): Verdict {
  if (proof?.verdict === 'failed' && proof.passed !== failure?.passed) return { name: 'Reject', failure: proof };
  if (pods?.ready === 0) return { name: 'AwaitPods', pods };
  return { name: delivery.stage === 'writing' ? 'AwaitRegistry' : 'Prove' };
}

function afterProof({ pods, rollout }: CandidateFacts, facts: Facts): Verdict {
  const staffed = !pods || pods.ready >= podsNeeded(facts);
  if (rollout?.progress?.phase === 'rolling') return judge(rollout, rollout.progress, staffed);
  if (!staffed) return { name: 'AwaitPods', pods };
  return rollout ? judge(rollout, undefined, staffed) : { name: 'Promote' };
}

function forCandidate(candidate: CandidateFacts, facts: Facts): Verdict {
  const { claimed, recorded, proven, examples, pods, rollout } = candidate;
  if (!claimed) return { name: 'Claim' };
  // With nothing to start and nothing to prove, one write both records and promotes.
  if (!recorded) return { name: pods || rollout || examples > 0 ? 'Record' : 'Promote' };
  if (rollout?.progress?.phase === 'aborted') return { name: 'Aborted' };
  return proven ? afterProof(candidate, facts) : beforeProof(candidate, facts);
}

function forServing({ disabled, replicas, servingPods, rest, delivery }: Facts): Verdict {
  if (disabled) return { name: delivery.stage === 'writing' ? 'AwaitRegistry' : 'Disabled' };
  if (servingPods && replicas === 0) return { name: 'NoReplicas' };
  const name = ({ awake: 'Ready', asleep: 'Asleep', waking: 'Waking' } as const)[rest?.state ?? 'awake'];
  if (name === 'Ready' && servingPods?.ready === 0) return { name: 'AwaitPods', pods: servingPods };
  return { name: delivery.stage === 'loaded' ? name : 'AwaitGateways' };
}

export function decide(facts: Facts): Verdict {
  if (facts.objection) return { name: 'Refuse', trouble: facts.objection };
  return facts.candidate ? forCandidate(facts.candidate, facts) : forServing(facts);
}

export function servingReplicas({ rest, replicas }: Facts): number {
  return rest?.state === 'asleep' ? 0 : replicas;
}

/** A candidate needs a pod to be proven even at `replicas: 0`, and one that has failed needs no more than that. */
export function candidateReplicas({ candidate, replicas }: Facts): number {
  return candidate?.failure && !candidate.proven ? 1 : Math.max(1, replicas);
}

import type { RolloutNotice } from '../../api/notices.ts';
import type { Parts } from './assessment.ts';
import type { CandidateFacts, Facts } from './decision.ts';
import type { Promoted } from '../revisions/history.ts';
import type { Stored } from '../objects.ts';
import type { PodHealth } from '../revisions/pod-health.ts';
import type { RevisionRecord, Snapshot } from '../resources/controller-revision.ts';
import type { RolloutFacts } from '../rollout/judge.ts';
import { progressUnder } from '../rollout/progress.ts';
import { noticeOf } from '../rollout/story.ts';
import { Sleeper, type Rest } from '../sleep/sleeper.ts';

interface Revisions {
  readonly desired?: Snapshot;
  readonly serving?: Promoted;
  readonly candidate?: RevisionRecord;
  readonly recorded: boolean;
}

interface Observation {
  readonly facts: Omit<Facts, 'objection' | 'delivery'>;
  readonly rollout?: RolloutNotice;
}

const replicasOf = ({ spec }: Stored): number => (typeof spec?.replicas === 'number' ? spec.replicas : 1);
const isDisabled = ({ spec }: Stored): boolean => spec?.state === 'disabled';

/** Gathers what pods and gateways say of one resource's revisions, with no I/O. */
export class Observer {
  readonly #key: string;
  readonly #parts: Parts;
  readonly #sleeper = new Sleeper();

  constructor(key: string, parts: Parts) {
    this.#key = key;
    this.#parts = parts;
  }

  observe(stored: Stored, { desired, serving, candidate, recorded }: Revisions): Observation {
    // With nothing serving, there is nothing for a canary to share calls with.
    const steps = serving && desired && candidate && this.#rolloutFacts(stored, desired, candidate);
    const rollout = steps && noticeOf(candidate.revision, steps);
    const servingPods = serving && this.#parts.workloads.healthOf(stored, serving);
    const facts = {
      candidate: candidate && this.#candidateFacts(stored, candidate, recorded, steps),
      servingPods,
      rest: servingPods && this.#restOf(stored, serving, servingPods, rollout),
      replicas: replicasOf(stored),
      disabled: isDisabled(stored),
    };
    return { facts, rollout };
  }

  #candidateFacts(
    stored: Stored,
    candidate: RevisionRecord,
    recorded: boolean,
    rollout?: RolloutFacts,
  ): CandidateFacts {
    const { families, workloads, proofs } = this.#parts;
    const { revision, outcome } = candidate;
    const examples = revision.contract.examples.length;
    const proof = proofs.latest(this.#key, revision.name);
    const beganSteps = outcome?.phase === 'rolling' || rollout?.progress !== undefined;
    return {
      claimed: families.isSettled(revision.contract.id),
      recorded,
      examples,
      pods: workloads.healthOf(stored, candidate),
      failure: outcome?.phase === 'failed' ? outcome : undefined,
      proof,
      proven: examples === 0 || proof?.verdict === 'proven' || beganSteps,
      rollout,
    };
  }

  #rolloutFacts(
    stored: Stored,
    { resource }: Snapshot,
    { revision, outcome }: RevisionRecord,
  ): RolloutFacts | undefined {
    const plan = resource.kind === 'Skill' ? resource.spec.rollout : undefined;
    if (!plan) return undefined;
    const begun = outcome?.phase === 'rolling' || outcome?.phase === 'aborted';
    const { byProcess, complete } = this.#parts.signals.of(this.#key, revision.name);
    return {
      plan,
      progress: begun ? progressUnder(plan, outcome) : undefined,
      counters: byProcess,
      complete,
      paused: isDisabled(stored) || (revision.target.type === 'pods' && replicasOf(stored) === 0),
      now: Date.now(),
    };
  }

  #restOf(stored: Stored, { revision }: Promoted, pods: PodHealth, rollout?: RolloutNotice): Rest | undefined {
    // No call could wake it, so none should wait.
    if (replicasOf(stored) === 0) return undefined;
    const { signals, publisher } = this.#parts;
    const entry = publisher.registry.get(this.#key);
    const announced =
      entry?.kind === 'Skill' && entry.scaleToZero && publisher.deliveryOf(this.#key).stage !== 'writing';
    // Gateways must know to hold calls first, and a canary may hand all of its calls back at any moment.
    const needed = !announced || (rollout?.weight ?? 0) > 0;
    return this.#sleeper.assess(stored, { pods, needed, reading: signals.of(this.#key, revision.name) });
  }
}

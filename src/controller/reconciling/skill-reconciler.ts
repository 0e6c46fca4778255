import { Assessor, type Assessment, type Parts } from './assessment.ts';
import { candidateReplicas, servingReplicas } from './decision.ts';
import { Drain } from '../revisions/drain.ts';
import { abandoned, promotion } from '../revisions/lineage.ts';
import type { Stored } from '../objects.ts';
import type { Reconciler } from './reconcilers.ts';
import { detailsOf, reportOf } from '../status/report.ts';
import type { RevisionRecord } from '../resources/controller-revision.ts';
import { deadlineOf } from '../rollout/progress.ts';
import type { StatusWriter } from '../status/status-writer.ts';
import { TroubleError, type Trouble } from '../trouble.ts';

/** No watch tells us when a quota is raised, or when someone else's object of our name goes away. */
const SETBACK_RETRY_MS = 15_000;
/** A timer cannot hold the 30 days that a deadline or an idle time may be. */
const LONGEST_WAIT_MS = 3_600_000;

export interface ReconcilerParts extends Parts {
  readonly status: StatusWriter;
  wake(key: string, delayMs: number): void;
}

async function setbackOf(step: Promise<void>): Promise<Trouble | undefined> {
  try {
    await step;
    return undefined;
  } catch (error) {
    if (error instanceof TroubleError) return error.trouble;
    throw error;
  }
}

/** Takes one Skill or SkillChain through the gate, a step for each pass. */
export class SkillReconciler implements Reconciler {
  readonly #key: string;
  readonly #parts: ReconcilerParts;
  readonly #assessor: Assessor;
  readonly #drain: Drain;

  constructor(key: string, parts: ReconcilerParts) {
    this.#key = key;
    this.#parts = parts;
    this.#assessor = new Assessor(key, parts);
    this.#drain = new Drain(key, parts);
  }

  publish(stored: Stored): void {
    this.#assessor.assess(stored);
  }

  async reconcile(stored: Stored): Promise<void> {
    const assessment = this.#assessor.assess(stored);
    const { records, desired, serving, candidate, facts, verdict } = assessment;
    // Before anything is awaited, or another namespace could pass the same check.
    for (const { revision } of [serving ?? [], candidate ?? []].flat()) {
      this.#parts.families.settle(revision.contract.id, stored.metadata.namespace);
    }
    this.#followGateways(assessment);
    this.#watchClock(assessment);
    if (!facts.candidate?.recorded || verdict.name === 'Aborted') this.#parts.proofs.forget(this.#key);

    const advancing = candidate && (await setbackOf(this.#advance(assessment, candidate)));
    const keeping = await setbackOf(this.#keepServing(assessment));
    for (const record of abandoned(records, desired, candidate)) {
      await this.#parts.history.save({ ...record, outcome: { phase: 'withdrawn' } });
    }
    const setback = advancing ?? keeping;
    if (setback) this.#parts.wake(this.#key, SETBACK_RETRY_MS);
    const report = reportOf(assessment, setback);
    if (report) await this.#parts.status.write(stored, report, detailsOf(assessment));
    await this.#drain.retire(assessment);
  }

  release(): void {
    this.#parts.proofs.forget(this.#key);
    this.#parts.families.enter(this.#key, []);
    this.#parts.interests.set(this.#key, new Set());
  }

  #followGateways({ verdict, facts }: Assessment): void {
    if (facts.servingPods?.ready === 0 && !facts.rest) this.#parts.publisher.unfollow(this.#key);
    else if (verdict.name === 'AwaitGateways') this.#parts.publisher.follow(this.#key);
  }

  #watchClock({ facts: { rest, candidate } }: Assessment): void {
    const { plan, progress, paused } = candidate?.rollout ?? {};
    const deadlineMs = plan && progress?.phase === 'rolling' && !paused ? deadlineOf(plan, progress) - Date.now() : 0;
    for (const delayMs of [deadlineMs, rest?.recheckMs ?? 0]) {
      if (delayMs > 0) this.#parts.wake(this.#key, Math.min(delayMs, LONGEST_WAIT_MS));
    }
  }

  async #advance({ verdict, facts, desired }: Assessment, candidate: RevisionRecord): Promise<void> {
    const { history, workloads, proofs } = this.#parts;
    if (verdict.name === 'Claim' || verdict.name === 'Aborted') return;
    if (verdict.name === 'Record') return history.save(candidate);
    if (verdict.name === 'Shift') return history.save({ ...candidate, outcome: verdict.progress });
    await workloads.run(candidate, candidateReplicas(facts));

    const since = candidate.outcome?.phase === 'failed' ? candidate.outcome.since : undefined;
    if (verdict.name === 'Prove') {
      proofs.pursue(this.#key, candidate, since === undefined ? undefined : Date.parse(since));
    } else if (verdict.name === 'Reject') {
      const { passed, message } = verdict.failure;
      await history.save({
        ...candidate,
        outcome: { phase: 'failed', since: since ?? new Date().toISOString(), passed, message },
      });
    } else if (verdict.name === 'Promote') {
      const permissions = desired?.resource.spec.requiredPermissions ?? [];
      await history.save(promotion(candidate, permissions, facts.candidate?.pods?.digests[0]));
    }
  }

  async #keepServing({ serving, desired, facts }: Assessment): Promise<void> {
    if (!serving) return;
    const current = desired?.revision.name === serving.revision.name;
    const permissions = current ? desired.resource.spec.requiredPermissions : serving.outcome.permissions;
    // A pod's status may reach us a moment after its Deployment's.
    const digest = serving.outcome.imageDigest ?? facts.servingPods?.digests[0];
    await this.#parts.history.save(promotion(serving, permissions, digest));
    await this.#parts.workloads.run(serving, servingReplicas(facts));
  }
}

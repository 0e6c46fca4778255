import { Assessor, type Assessment, type Parts } from './assessment.ts';
import { candidateReplicas } from './decision.ts';
import { isPromoted } from './history.ts';
import { promotion } from './lineage.ts';
import type { Stored } from './objects.ts';
import type { Reconciler } from './reconcilers.ts';
import { detailsOf, reportOf } from './report.ts';
import type { RevisionRecord } from './resources/controller-revision.ts';
import type { StatusWriter } from './status-writer.ts';
import { TroubleError, type Trouble } from './trouble.ts';

/** No watch tells us when a quota is raised, or when someone else's object of our name goes away. */
const SETBACK_RETRY_MS = 15_000;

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
  /** When each replaced revision can have no call left. A restart only makes that later. */
  readonly #drainedAt = new Map<string, number>();

  constructor(key: string, parts: ReconcilerParts) {
    this.#key = key;
    this.#parts = parts;
    this.#assessor = new Assessor(key, parts);
  }

  publish(stored: Stored): void {
    this.#assessor.assess(stored);
  }

  async reconcile(stored: Stored): Promise<void> {
    const assessment = this.#assessor.assess(stored);
    const { serving, candidate, facts } = assessment;
    // Before anything is awaited, or another namespace could pass the same check.
    for (const { revision } of [serving ?? [], candidate ?? []].flat()) {
      this.#parts.families.settle(revision.contract.id, stored.metadata.namespace);
    }
    this.#followGateways(assessment);
    if (!facts.candidate?.recorded) this.#parts.proofs.forget(this.#key);

    const advancing = candidate && (await setbackOf(this.#advance(assessment, candidate)));
    const keeping = await setbackOf(this.#keepServing(assessment));
    const setback = advancing ?? keeping;
    if (setback) this.#parts.wake(this.#key, SETBACK_RETRY_MS);
    const report = reportOf(assessment, setback);
    if (report) await this.#parts.status.write(stored, report, detailsOf(assessment));
    await this.#retire(assessment);
  }

  release(): void {
    this.#parts.proofs.forget(this.#key);
    this.#parts.families.enter(this.#key, []);
    this.#parts.interests.set(this.#key, new Set());
  }

  #followGateways({ verdict, facts }: Assessment): void {
    if (facts.servingPods?.ready === 0) this.#parts.publisher.unfollow(this.#key);
    else if (verdict.name === 'AwaitGateways') this.#parts.publisher.follow(this.#key);
  }

  async #advance({ verdict, facts, desired }: Assessment, candidate: RevisionRecord): Promise<void> {
    const { history, workloads, proofs } = this.#parts;
    if (verdict.name === 'Claim') return;
    if (verdict.name === 'Record') return history.save(candidate);
    await workloads.run(candidate, candidateReplicas(facts));

    const since = candidate.outcome?.phase === 'failed' ? candidate.outcome.since : undefined;
    if (verdict.name === 'Prove') {
      proofs.pursue(this.#key, candidate.revision, since === undefined ? undefined : Date.parse(since));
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
    await this.#parts.workloads.run(serving, facts.replicas);
  }

  async #retire(assessment: Assessment): Promise<void> {
    const { stored, records, serving, candidate } = assessment;
    const { workloads, history } = this.#parts;
    const wanted = new Set([serving ?? [], candidate ?? []].flat().map(({ revision }) => revision.name));
    const running = workloads.revisionsOf(stored);
    const retired = running.difference(wanted);
    for (const name of this.#drainedAt.keys()) if (!retired.has(name)) this.#drainedAt.delete(name);
    for (const name of retired) {
      const record = records.find(({ revision }) => revision.name === name);
      const tookCalls = record !== undefined && isPromoted(record);
      if (!tookCalls || this.#hasDrained(record, assessment)) await workloads.remove(stored, name);
    }
    await history.prune(stored, running.union(wanted));
  }

  /** The clock starts once no gateway can send it another call. */
  #hasDrained({ revision }: RevisionRecord, { serving, facts }: Assessment): boolean {
    const { publisher } = this.#parts;
    if (!this.#drainedAt.has(revision.name)) {
      // Gateways confirm only an entry that they can serve.
      const callable = serving && !facts.disabled && !(facts.servingPods && facts.replicas === 0);
      if (callable && facts.servingPods?.ready !== 0) publisher.follow(this.#key);
      if (callable && publisher.deliveryOf(this.#key).stage !== 'loaded') return false;
      this.#drainedAt.set(revision.name, performance.now() + revision.contract.timeoutMs);
    }
    const leftMs = (this.#drainedAt.get(revision.name) ?? 0) - performance.now();
    if (leftMs > 0) this.#parts.wake(this.#key, leftMs);
    return leftMs <= 0;
  }
}

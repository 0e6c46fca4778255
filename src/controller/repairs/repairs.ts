import { stateOf, type RepairStatus } from '../../api/repair.ts';
import { WorkQueue } from '../../kube/work-queue.ts';
import { FAILURES_KEPT } from '../../registry/control.ts';
import { keyOf } from '../../registry/entry.ts';
import type { Registry } from '../../registry/registry.ts';
import type { Finding } from '../../repair/evidence.ts';
import type { Caches, Term } from '../cluster/caches.ts';
import type { History } from '../revisions/history.ts';
import { ownerOf } from '../objects.ts';
import type { Signals } from '../signals/signals.ts';
import type { Workloads } from '../revisions/workloads.ts';
import { failuresToExplain, failuresToNote, findingFields, hasNewStreak, hasRecovered, supersedes } from './course.ts';
import { evidenceOf, type Case } from './evidence.ts';
import type { Inquiries } from './inquiries.ts';
import { basisOf, type SkillRepair } from './objects.ts';
import type { RepairStore } from './store.ts';

const WORKERS = 4;
/** While a repair is unresolved, its pods and revisions are looked at this often. That asks nothing of the API server. */
const REVIEW_MS = 1000;

export interface RepairParts {
  readonly caches: Caches;
  readonly registry: Registry;
  readonly signals: Signals;
  readonly history: History;
  readonly workloads: Workloads;
  readonly store: RepairStore;
  readonly inquiries: Inquiries;
}

/** Opens a repair for a serving revision that keeps failing, and resolves it. It never changes a skill. */
export class Repairs {
  readonly queue: WorkQueue;
  readonly #parts: RepairParts;

  constructor({ log }: Term, parts: RepairParts) {
    this.#parts = parts;
    this.queue = new WorkQueue({ handle: (key) => this.#reconcile(key), concurrency: WORKERS, log });
    parts.signals.subscribe((key) => this.queue.add(key));
    parts.caches.children.SkillRepair.subscribe((current, previous) => {
      const repair = current ?? previous;
      const { kind, name = '' } = (repair && ownerOf(repair)) ?? {};
      if (repair && (kind === 'Skill' || kind === 'SkillChain'))
        this.queue.add(keyOf({ kind, namespace: repair.metadata.namespace, name }));
    });
  }

  async #reconcile(key: string): Promise<void> {
    const { store, inquiries } = this.#parts;
    const facts = this.#caseOf(key);
    if (!facts) return;
    const { stored, serving, reading } = facts;
    const own = ({ metadata }: SkillRepair): boolean => metadata.name === serving.revision.name;
    for (const repair of facts.repairs) if (!own(repair)) await this.#retire(facts, repair);

    const { status } = facts.repairs.find(own) ?? {};
    const unresolved = status?.state === 'resolved' ? undefined : status;
    if (!unresolved && (!hasNewStreak(reading, status) || hasRecovered(reading, status))) return;
    this.queue.addAfter(key, REVIEW_MS);
    if (!status) await store.create(serving);
    const repair = store.of(stored).find(own);
    const next =
      repair && (unresolved ? this.#reviewed(key, facts, repair, unresolved) : this.#opened(key, facts, repair));
    if (next) await store.write(stored, repair, next);
    if (next?.state === 'resolved') inquiries.recovered(key, serving.revision.name);
  }

  #caseOf(key: string): Case | undefined {
    const { registry, caches, history, signals, workloads, store } = this.#parts;
    const entry = registry.get(key);
    if (!entry || entry.kind === 'SkillGrant') return undefined;
    const stored = caches.resources[entry.kind].get(entry.namespace, entry.name);
    if (!stored) return undefined;
    const records = history.of(stored);
    const serving = records.find(({ revision }) => revision.name === entry.serving?.name);
    if (!serving) return undefined;
    const { name } = serving.revision;
    return {
      stored,
      entry,
      serving,
      records,
      repairs: store.of(stored),
      reading: signals.of(key, name),
      health: workloads.healthOf(stored, serving),
      pods: caches.pods.byIndex('revision', `${entry.namespace}/${name}`),
    };
  }

  /** A repair lasts as long as its revision's record. */
  async #retire({ stored, records }: Case, repair: SkillRepair): Promise<void> {
    const { store } = this.#parts;
    const { metadata, status } = repair;
    if (!status || !records.some(({ revision }) => revision.name === metadata.name))
      return store.remove(stored, metadata.name);
    if (status.state !== 'resolved')
      await store.write(stored, repair, { ...status, state: 'resolved', resolution: 'Replaced' });
  }

  #opened(key: string, facts: Case, { spec }: SkillRepair): RepairStatus | undefined {
    const finding = this.#findingOf(key, facts, () => true);
    if (!finding) return undefined;
    const status: RepairStatus = {
      state: 'open',
      openedAt: new Date().toISOString(),
      basis: basisOf(facts.serving.resource),
      failures: failuresToNote(facts.reading),
      ...findingFields(finding),
    };
    return { ...status, state: stateOf(spec, status) };
  }

  #reviewed(key: string, facts: Case, { spec }: SkillRepair, status: RepairStatus): RepairStatus {
    const failures = failuresToNote(facts.reading, status.failures);
    if (hasRecovered(facts.reading, status)) return { ...status, failures, state: 'resolved', resolution: 'Recovered' };
    const state = stateOf(spec, status);
    // What a person decided on stays as they saw it.
    if (state !== 'open') return { ...status, state };
    const isNews = (finding: Finding): boolean => supersedes(finding, status);
    const finding = this.#findingOf(key, facts, isNews);
    const found = { ...status, ...(finding && isNews(finding) && findingFields(finding)) };
    const next = { ...found, state: stateOf(spec, found) };
    // More of the same failure is not worth a write, here and to the registry, every second.
    return next.diagnosis !== status.diagnosis || status.failures.length < FAILURES_KEPT ? { ...next, failures } : next;
  }

  #findingOf(key: string, facts: Case, worthAsking: (finding: Finding) => boolean): Finding | undefined {
    const failures = failuresToExplain(facts.reading);
    if (failures.length === 0) return undefined;
    const evidence = evidenceOf(facts, failures);
    return this.#parts.inquiries.findingOf(key, facts.serving.revision.name, evidence, worthAsking, () =>
      this.queue.add(key),
    );
  }
}

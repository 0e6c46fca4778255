import type { Assessment, Parts } from '../reconciling/assessment.ts';
import { isPromoted } from './history.ts';
import type { RevisionRecord } from '../resources/controller-revision.ts';

type DrainParts = Pick<Parts, 'history' | 'publisher' | 'signals' | 'workloads'> & {
  wake(key: string, delayMs: number): void;
};

const tookCalls = ({ outcome }: RevisionRecord): boolean => outcome !== undefined && outcome.phase !== 'failed';

/** Removes the objects of one resource's revisions that are out of use, each once it can have no call left. */
export class Drain {
  readonly #key: string;
  readonly #parts: DrainParts;
  /** A restart only makes these times later. */
  readonly #drainedAt = new Map<string, number>();

  constructor(key: string, parts: DrainParts) {
    this.#key = key;
    this.#parts = parts;
  }

  async retire(assessment: Assessment): Promise<void> {
    const { stored, records, serving, candidate, rollout } = assessment;
    const { workloads, history } = this.#parts;
    const named = [serving ?? [], candidate ?? []].flat().map(({ revision }) => revision.name);
    const wanted = new Set(named.filter((name) => rollout?.state !== 'aborted' || name !== rollout.revision));
    const running = workloads.revisionsOf(stored);
    const retired = running.difference(wanted);
    for (const name of this.#drainedAt.keys()) if (!retired.has(name)) this.#drainedAt.delete(name);
    for (const name of retired) {
      const record = records.find(({ revision }) => revision.name === name);
      if (!record || !tookCalls(record) || this.#hasDrained(record, assessment)) await workloads.remove(stored, name);
      else await this.#wakeIfWanted(record, assessment);
    }
    await history.prune(stored, running.union(new Set(named)));
  }

  /** A call may have begun to wait for a sleeping revision just as it was replaced. */
  async #wakeIfWanted(record: RevisionRecord, { stored, serving }: Assessment): Promise<void> {
    const { signals, workloads } = this.#parts;
    const asleep = serving && workloads.healthOf(stored, record)?.wanted === 0;
    if (asleep && signals.of(this.#key, record.revision.name).waiting > 0) await workloads.run(record, 1);
  }

  /** The clock starts once no gateway can send it another call. */
  #hasDrained(record: RevisionRecord, assessment: Assessment): boolean {
    const { name, contract } = record.revision;
    if (!this.#drainedAt.has(name)) {
      if (!this.#isUnrouted(record, assessment)) return false;
      const pods = this.#parts.workloads.healthOf(assessment.stored, record);
      const podless = pods?.wanted === 0 || pods?.ready === 0;
      const wakeSeconds = podless && isPromoted(record) ? (assessment.facts.rest?.policy.wakeSeconds ?? 0) : 0;
      this.#drainedAt.set(name, performance.now() + wakeSeconds * 1000 + contract.timeoutMs);
    }
    const leftMs = (this.#drainedAt.get(name) ?? 0) - performance.now();
    if (leftMs > 0) this.#parts.wake(this.#key, leftMs);
    return leftMs <= 0;
  }

  /** Gateways confirm only an entry that they can serve. */
  #isUnrouted(record: RevisionRecord, { serving, facts }: Assessment): boolean {
    const { publisher } = this.#parts;
    if (!serving || facts.disabled || (facts.servingPods && facts.replicas === 0)) return true;
    const servable = facts.rest !== undefined || facts.servingPods?.ready !== 0;
    if (servable) publisher.follow(this.#key);
    const { stage } = publisher.deliveryOf(this.#key);
    // A canary that lost must not keep its pods for as long as the serving ones are down.
    return stage === 'loaded' || (stage === 'stored' && !servable && !isPromoted(record));
  }
}

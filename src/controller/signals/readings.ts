import type { RevisionSignals, SignalsAnswer } from '../../registry/control.ts';

type Counters = Pick<RevisionSignals, 'calls' | 'failures'>;

/** What the gateways say of one revision. */
export interface Reading {
  /** False while any replica is unreachable or not yet asked, and if there is none. The rest is then only a part. */
  readonly complete: boolean;
  /** From each replica that was heard and reports the revision. */
  readonly replicas: readonly RevisionSignals[];
  /** Sums that only grow within a term, whatever replicas restart or leave. They begin with all that replicas had counted. */
  readonly calls: number;
  readonly failures: number;
  /** The last counters of each gateway process that the sums include. */
  readonly byProcess: ReadonlyMap<string, Counters>;
  readonly waiting: number;
  /** How long no replica has had a call, as of their last answers. Absent unless every replica reports it. */
  readonly idleMs?: number;
}

interface Totals {
  calls: number;
  failures: number;
  /** The last counters of each gateway process, so that one which is heard again is not counted twice. */
  readonly counted: Map<string, Counters>;
}

type Report = ReadonlyMap<string, RevisionSignals>;

const idOf = (key: string, revision: string): string => `${key}/${revision}`;

/** All but the idle time, which differs in every answer. */
const gistOf = (signals?: RevisionSignals): string =>
  signals ? [signals.calls, signals.failures, signals.waiting, signals.streak].join() : '';

/** The replicas' latest answers, added up. Each method that takes news gives the entry keys that it concerns. */
export class Readings {
  /** By address. Undefined for a replica that was not heard. */
  readonly #reports = new Map<string, Report | undefined>();
  readonly #totals = new Map<string, Totals>();

  of(key: string, revision: string): Reading {
    const id = idOf(key, revision);
    const replicas = [...this.#reports.values()].flatMap((report) => report?.get(id) ?? []);
    const { calls = 0, failures = 0, counted = new Map<string, Counters>() } = this.#totals.get(id) ?? {};
    const everywhere = replicas.length > 0 && replicas.length === this.#reports.size;
    return {
      complete: this.#complete,
      replicas,
      calls,
      failures,
      byProcess: counted,
      waiting: replicas.reduce((sum, { waiting }) => sum + waiting, 0),
      idleMs: everywhere ? Math.min(...replicas.map(({ idleMs }) => idleMs)) : undefined,
    };
  }

  heard(address: string, { replica, revisions }: SignalsAnswer): Set<string> {
    const before = this.#reports.get(address);
    const report = new Map(revisions.map((signals) => [idOf(signals.key, signals.revision), signals]));
    this.#reports.set(address, report);
    for (const [id, signals] of report) this.#count(id, replica, signals);
    if (this.#complete) this.#forgetUnreported();
    if (!before) return this.#keys();
    const changed = [...before, ...report].filter(([id]) => gistOf(before.get(id)) !== gistOf(report.get(id)));
    return new Set(changed.map(([, { key }]) => key));
  }

  unheard(address: string): Set<string> {
    const known = this.#reports.has(address) && !this.#reports.get(address);
    const keys = known ? new Set<string>() : this.#keys();
    this.#reports.set(address, undefined);
    return keys;
  }

  left(address: string): Set<string> {
    const keys = this.#keys();
    this.#reports.delete(address);
    return keys;
  }

  get #complete(): boolean {
    return this.#reports.size > 0 && this.#reports.values().every(Boolean);
  }

  #keys(): Set<string> {
    const all = this.#reports.values().flatMap((report) => report?.values() ?? []);
    return new Set(all.map(({ key }) => key));
  }

  #count(id: string, process: string, { calls, failures }: RevisionSignals): void {
    const totals: Totals = this.#totals.get(id) ?? { calls: 0, failures: 0, counted: new Map() };
    const last = totals.counted.get(process);
    // A gateway starts again from zero for a revision that left the registry and came back.
    const since = last && last.calls <= calls && last.failures <= failures ? last : { calls: 0, failures: 0 };
    totals.calls += calls - since.calls;
    totals.failures += failures - since.failures;
    totals.counted.set(process, { calls, failures });
    this.#totals.set(id, totals);
  }

  #forgetUnreported(): void {
    const reports = [...this.#reports.values()];
    for (const id of this.#totals.keys()) if (!reports.some((report) => report?.has(id))) this.#totals.delete(id);
  }
}

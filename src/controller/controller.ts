import { setImmediate as breathe } from 'node:timers/promises';
import { WorkQueue } from '../kube/work-queue.ts';
import { allSynced, openCaches, type Caches, type Term } from './cluster/caches.ts';
import { Children } from './cluster/children.ts';
import { Claims } from './policy/claims.ts';
import type { Config } from './config.ts';
import { Families } from './policy/families.ts';
import { History } from './revisions/history.ts';
import { Interests, TOPICS } from './cluster/interests.ts';
import type { ControllerMetrics } from './metrics.ts';
import { Proofs } from './revisions/proofs.ts';
import { Gateways, replicasIn, servingReplicasIn } from './publishing/gateways.ts';
import { Publisher } from './publishing/publisher.ts';
import { Reconcilers } from './reconciling/reconcilers.ts';
import { Inquiries } from './repairs/inquiries.ts';
import { Repairs } from './repairs/repairs.ts';
import { RepairStore } from './repairs/store.ts';
import { Signals } from './signals/signals.ts';
import { StatusWriter } from './status/status-writer.ts';
import { keyOfStored, wireTriggers } from './cluster/triggers.ts';
import { Workloads } from './revisions/workloads.ts';

const WORKERS = 16;

export interface ControllerOptions {
  readonly config: Config;
  gatewayToken(): string | undefined;
  readonly metrics: ControllerMetrics;
}

/** One term of reconciling. It starts from the cluster's state alone, and keeps nothing for the next. */
export class Controller {
  readonly #term: Term;
  readonly #metrics: ControllerMetrics;
  readonly #caches: Caches;
  readonly #queue: WorkQueue;
  readonly #gateways: Gateways;
  readonly #signals: Signals;
  readonly #claims: Claims;
  readonly #publisher: Publisher;
  readonly #reconcilers: Reconcilers;
  readonly #repairs: Repairs;

  constructor(term: Term, options: ControllerOptions) {
    const { client, signal, log } = term;
    const { config } = options;
    const { gatewayUrls } = config;
    const caches = openCaches(term, config.namespace, config.watchNamespaces);
    const queue = new WorkQueue({ handle: (key) => this.#pass(key), concurrency: WORKERS, log });
    const wake = (key: string, delayMs: number = 0): void =>
      delayMs > 0 ? queue.addAfter(key, delayMs) : queue.add(key);
    const interests = new Interests(wake);
    const familyChanged = (id: string): void => interests.changed(TOPICS.family(id));
    const replicas = (among: typeof replicasIn = replicasIn): readonly string[] =>
      gatewayUrls.length > 0 ? gatewayUrls : among(caches.gateways.values());
    wireTriggers(caches, interests, wake);

    this.#term = term;
    this.#metrics = options.metrics;
    this.#caches = caches;
    this.#queue = queue;
    this.#claims = new Claims(term, config.namespace, caches.claims, familyChanged);
    this.#gateways = new Gateways({ replicas, token: () => options.gatewayToken(), signal });
    this.#signals = new Signals(term, this.#gateways);
    this.#signals.subscribe((key) => (this.#isAwaited(key) ? queue.addFirst(key) : queue.add(key)));
    this.#signals.follow(replicas(servingReplicasIn));
    caches.gateways.subscribe(() => this.#signals.follow(replicas(servingReplicasIn)));
    this.#publisher = new Publisher(term, {
      home: config.namespace,
      shards: caches.shards,
      gateways: this.#gateways,
      wake,
      changed: (entry) => {
        if (entry.kind === 'SkillGrant') return;
        interests.changed(TOPICS.resource(entry.namespace, entry.name));
        for (const revision of [entry.serving, entry.candidate]) if (revision) familyChanged(revision.contract.id);
      },
    });
    const history = new History(new Children(client, caches.children.ControllerRevision));
    const workloads = new Workloads(client, caches, config);
    const store = new RepairStore(term, caches.children.SkillRepair);
    this.#reconcilers = new Reconcilers(caches.resources, {
      config,
      interests,
      wake,
      services: caches.children.Service,
      publisher: this.#publisher,
      signals: this.#signals,
      families: new Families(this.#claims, config.reservedDomains, familyChanged),
      history,
      repairs: store,
      proofs: new Proofs(this.#gateways, wake),
      status: new StatusWriter(term, caches.resources),
      workloads,
    });
    this.#repairs = new Repairs(term, {
      caches,
      registry: this.#publisher.registry,
      signals: this.#signals,
      history,
      workloads,
      store,
      inquiries: new Inquiries(term, this.#gateways, config.repairModel),
    });
  }

  /** Returns when the term is over. */
  async run(): Promise<void> {
    const { signal, log } = this.#term;
    const over = new Promise((resolve) => signal.addEventListener('abort', resolve));
    const queues = [this.#publisher.writer.queue, this.#claims.queue, this.#queue, this.#repairs.queue];
    try {
      if (!signal.aborted) await Promise.race([allSynced(this.#caches), over]);
      await this.#survey();
      if (signal.aborted) return;
      for (const queue of queues) queue.start();
      this.#metrics.resources = this.#caches.resources;
      log.info('Reconciling');
      await over;
    } finally {
      this.#metrics.resources = undefined;
      await Promise.all([...queues.map((queue) => queue.stop()), this.#gateways.close()]);
    }
  }

  /**
   * Works out every entry before anything is written, so the registry is never half filled. The first round learns
   * who serves what, and the second judges each resource in that light.
   */
  async #survey(): Promise<void> {
    const stored = Object.values(this.#caches.resources).flatMap((cache) => [...cache.values()]);
    const keys = new Set([...this.#publisher.writer.adopt(), ...stored.map(keyOfStored)]);
    for (const key of [...keys, ...keys]) {
      if (this.#term.signal.aborted) return;
      try {
        this.#reconcilers.publish(key);
      } catch (error) {
        this.#term.log.error({ err: error, key }, 'Could not assess a resource');
      }
      // The Lease must be renewed meanwhile.
      await breathe();
    }
    for (const key of keys) if (this.#isAwaited(key)) this.#queue.addFirst(key);
  }

  /** Whether a call waits for the skill to wake. */
  #isAwaited(key: string): boolean {
    const entry = this.#publisher.registry.get(key);
    const serving = entry?.kind === 'Skill' ? entry.serving : undefined;
    return serving !== undefined && this.#signals.of(key, serving.name).waiting > 0;
  }

  async #pass(key: string): Promise<void> {
    const [kind] = key.split('_');
    try {
      await this.#reconcilers.reconcile(key);
      this.#metrics.passes.inc({ kind, result: 'ok' });
    } catch (error) {
      this.#metrics.passes.inc({ kind, result: 'error' });
      if (!this.#term.signal.aborted) throw error;
    }
  }
}

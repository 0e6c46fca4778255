import { ANNOTATIONS } from '../../api/names.ts';
import type { RolloutNotice } from '../../api/notices.ts';
import type { Callable } from '../../api/resources.ts';
import { LAST_APPLIED } from '../policy/as-applied.ts';
import type { Caches } from '../cluster/caches.ts';
import type { Config } from '../config.ts';
import { decide, type Facts, type Verdict } from './decision.ts';
import type { Families } from '../policy/families.ts';
import { dependencyFaults, objection, prohibition, type Surroundings } from '../policy/gate.ts';
import type { History, Promoted } from '../revisions/history.ts';
import { admissionOf, troubleOf } from '../policy/intent.ts';
import { TOPICS, type Interests } from '../cluster/interests.ts';
import { candidacy, entryOf, lastPromoted } from '../revisions/lineage.ts';
import type { Stored } from '../objects.ts';
import { Observer } from './observer.ts';
import type { PodHealth } from '../revisions/pod-health.ts';
import type { Contender } from '../policy/ownership.ts';
import type { Proofs } from '../revisions/proofs.ts';
import type { Delivery, Publisher } from '../publishing/publisher.ts';
import type { RepairStore } from '../repairs/store.ts';
import { snapshotOf, type RevisionRecord, type Snapshot } from '../resources/controller-revision.ts';
import type { Signals } from '../signals/signals.ts';
import { isReady } from '../status/status-writer.ts';
import type { Trouble } from '../trouble.ts';
import type { Workloads } from '../revisions/workloads.ts';

export interface Parts {
  readonly config: Config;
  readonly services: Caches['children']['Service'];
  readonly families: Families;
  readonly history: History;
  readonly interests: Interests;
  readonly proofs: Proofs;
  readonly publisher: Publisher;
  readonly repairs: RepairStore;
  readonly signals: Signals;
  readonly workloads: Workloads;
}

/** Where a Skill or SkillChain stands, and what comes next. */
export interface Assessment {
  readonly stored: Stored;
  readonly records: readonly RevisionRecord[];
  /** The current spec, if it is admitted. */
  readonly desired?: Snapshot;
  readonly serving?: Promoted;
  readonly candidate?: RevisionRecord;
  /** Present from the candidate's first step on. */
  readonly rollout?: RolloutNotice;
  readonly facts: Facts;
  readonly verdict: Verdict;
  readonly warnings: readonly Trouble[];
  readonly claimTrouble?: Trouble;
}

interface Intent {
  readonly version: string;
  readonly desired?: Snapshot;
  readonly trouble?: Trouble;
}

function imageDrift({ outcome: { imageDigest } }: Promoted, pods: PodHealth | undefined): Trouble | undefined {
  const strays = pods?.digests.filter((digest) => digest !== imageDigest) ?? [];
  if (imageDigest === undefined || strays.length === 0) return undefined;
  return {
    reason: 'ImageDrift',
    message: `Pods run ${strays.join(', ')}, but ${imageDigest} was proven. Pin the image by digest, or change the annotation ${ANNOTATIONS.restartedAt} to prove it again.`,
  };
}

/** Follows one Skill or SkillChain. It does no I/O, so nothing that fails can keep an entry from being published. */
export class Assessor {
  readonly #key: string;
  readonly #parts: Parts;
  readonly #observer: Observer;
  #intent: Intent | undefined;
  #promoted: Promoted | undefined;

  constructor(key: string, parts: Parts) {
    this.#key = key;
    this.#parts = parts;
    this.#observer = new Observer(key, parts);
  }

  assess(stored: Stored): Assessment {
    const { history, interests, publisher, families } = this.#parts;
    const { desired, trouble } = this.#intentOf(stored);
    const records = history.of(stored);
    const promoted = (this.#promoted = lastPromoted(stored, records, desired, this.#promoted));
    const current = desired !== undefined && desired.revision.name === promoted?.revision.name;
    this.#contend(stored, promoted, current ? undefined : desired);

    const topics = new Set<string>();
    const around = this.#surroundings(topics);
    const withdrawal = promoted && prohibition(promoted, around);
    const serving = withdrawal ? undefined : promoted;
    const refusal = desired && (current ? withdrawal : objection(desired, promoted, around));
    const { record: candidate, recorded = false } =
      desired && !current && !refusal ? candidacy(desired, records, promoted) : {};
    const { facts: observed, rollout } = this.#observer.observe(stored, { desired, serving, candidate, recorded });
    const lineup = { serving, candidate: recorded ? candidate : undefined, current, rollout };
    const entry = entryOf(stored, { ...lineup, scaleToZero: observed.rest?.policy });
    publisher.publish(this.#key, entry && { ...entry, repairs: this.#parts.repairs.noticesOf(stored) });

    const facts = { ...observed, objection: trouble ?? refusal, delivery: this.#deliveryOf(stored, serving) };
    const warnings = this.#warnings(serving, current ? desired : undefined, facts, around);
    interests.set(this.#key, topics);
    const claimTrouble =
      families.failure === undefined
        ? undefined
        : { reason: 'RegistryUnavailable', message: `The claim cannot be stored: ${families.failure}` };
    return {
      stored,
      records,
      desired,
      serving,
      candidate,
      rollout,
      facts,
      verdict: decide(facts),
      warnings: withdrawal && !current ? [withdrawal] : warnings,
      claimTrouble,
    };
  }

  /** Admission compiles schemas, so it is done once for each spec. */
  #intentOf(stored: Stored): Intent {
    const { generation, annotations } = stored.metadata;
    const version = JSON.stringify([
      generation,
      // An edit that only adds a null, which kubectl drops, makes no new generation.
      annotations?.[LAST_APPLIED],
      annotations?.[ANNOTATIONS.restartedAt],
      annotations?.[ANNOTATIONS.allowBreaking],
    ]);
    if (this.#intent?.version !== version) {
      const { resource, trouble } = admissionOf<Callable>(stored);
      this.#intent = { version, trouble, desired: resource && snapshotOf(resource, this.#parts.config.image) };
    }
    return this.#intent;
  }

  #contend({ kind, metadata }: Stored, promoted: Snapshot | undefined, wanted: Snapshot | undefined): void {
    const { namespace, name, creationTimestamp: created = '' } = metadata;
    const contenders = [promoted, wanted].flatMap((snapshot): Contender[] =>
      snapshot
        ? [
            {
              key: this.#key,
              kind,
              namespace,
              name,
              created,
              id: snapshot.revision.contract.id,
              serving: snapshot === promoted,
            },
          ]
        : [],
    );
    this.#parts.families.enter(this.#key, contenders);
  }

  /** Notes everything that the checks look at, so that they run again when any of it changes. */
  #surroundings(topics: Set<string>): Surroundings {
    const { config, families, services, publisher } = this.#parts;
    return {
      config,
      grants: () => publisher.registry.grants(),
      family: (id) => {
        topics.add(TOPICS.family(id));
        return families.factsOf(id);
      },
      service: (namespace, name) => {
        topics.add(TOPICS.service(namespace, name));
        return services.get(namespace, name);
      },
      resolve: (reference, namespace) => {
        topics.add(reference.includes(':') ? TOPICS.family(reference) : TOPICS.resource(namespace, reference));
        return publisher.registry.resolve(reference, namespace);
      },
    };
  }

  #deliveryOf(stored: Stored, serving: Promoted | undefined): Delivery {
    // What the gateways confirmed before a restart still holds.
    const confirmed =
      isReady(stored) &&
      stored.status?.servingRevision === serving?.revision.name &&
      stored.status?.candidateRevision === undefined;
    const current = this.#intent?.desired?.revision.name === serving?.revision.name;
    return confirmed && current ? { stage: 'loaded' } : this.#parts.publisher.deliveryOf(this.#key);
  }

  #warnings(
    serving: Promoted | undefined,
    current: Snapshot | undefined,
    { servingPods }: Facts,
    around: Surroundings,
  ): Trouble[] {
    if (!serving) return [];
    const dependencies = troubleOf(dependencyFaults(current ?? serving, around));
    // With no pod ready, the trouble is the reason for Ready=False already.
    const pods = current && servingPods?.ready === 0 ? undefined : servingPods?.trouble;
    return [dependencies, imageDrift(serving, servingPods), pods].filter((warning) => warning !== undefined);
  }
}

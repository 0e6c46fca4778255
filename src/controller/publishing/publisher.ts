import { messageOf } from '../../api/problem.ts';
import { pause } from '../../kube/backoff.ts';
import type { ConfigMap } from '../../kube/objects.ts';
import type { WatchCache } from '../../kube/watch-cache.ts';
import type { Entry } from '../../registry/entry.ts';
import { Registry } from '../../registry/registry.ts';
import { digestOf, encodeEntry } from '../../registry/shards.ts';
import type { Term } from '../cluster/caches.ts';
import type { Trouble } from '../trouble.ts';
import type { Gateways } from './gateways.ts';
import { ShardWriter } from './shard-writer.ts';

const GATHER_MS = 5;
const ASK_AGAIN_MS = 1000;
const BATCH_SIZE = 500;

const NOT_LOADED: Trouble = {
  reason: 'GatewayPending',
  message:
    "A gateway replica does not serve this yet. If that lasts, check the gateway's log and, for pods, the Service's EndpointSlices.",
};

/** How far one text of an entry has come. `loaded`: every ready gateway replica serves it. */
export interface Delivery {
  readonly stage: 'writing' | 'stored' | 'loaded';
  readonly trouble?: Trouble;
}

interface Publication {
  readonly key: string;
  readonly digest: string;
  delivery: Delivery;
  /** Whether anyone waits for it to be loaded. */
  awaited: boolean;
}

export interface PublisherParts {
  readonly home: string;
  readonly shards: WatchCache<ConfigMap>;
  readonly gateways: Gateways;
  /** Called when an entry's delivery has changed in a way that its resource waits for. */
  wake(key: string): void;
  changed(entry: Entry): void;
}

/** Takes entries to the registry and follows them to the gateways. No caller waits: each is woken instead. */
export class Publisher {
  /** What has been published, for resolving references. */
  readonly registry = new Registry();
  readonly writer: ShardWriter;
  readonly #signal: AbortSignal;
  readonly #parts: PublisherParts;
  readonly #publications = new Map<string, Publication>();
  /** Questions that wait for their batch, by its delay. A gateway answers a batch as slowly as its slowest entry. */
  readonly #batches = new Map<number, Publication[]>();

  constructor(term: Term, parts: PublisherParts) {
    this.#signal = term.signal;
    this.#parts = parts;
    this.writer = new ShardWriter(term, parts.home, parts.shards, {
      stored: (key) => this.#written(key, { stage: 'stored' }),
      failed: (key, cause) => {
        const trouble = { reason: 'RegistryUnavailable', message: `The registry cannot be written: ${cause}` };
        this.#written(key, { stage: 'writing', trouble });
      },
    });
  }

  publish(key: string, entry: Entry | undefined): void {
    const text = entry && encodeEntry(entry);
    const digest = text && digestOf(text);
    if (digest !== undefined && digest === this.#publications.get(key)?.digest) return;
    const previous = this.registry.get(key);
    if (entry && digest) {
      this.#publications.set(key, { key, digest, delivery: { stage: 'writing' }, awaited: false });
      this.registry.put(entry);
    } else {
      this.#publications.delete(key);
      this.registry.remove(key);
    }
    this.writer.set(key, text);
    for (const version of [previous, entry]) if (version) this.#parts.changed(version);
  }

  deliveryOf(key: string): Delivery {
    return this.#publications.get(key)?.delivery ?? { stage: 'writing' };
  }

  /** Asks the gateways about the entry until they serve it. */
  follow(key: string): void {
    const publication = this.#publications.get(key);
    if (!publication || publication.awaited) return;
    publication.awaited = true;
    if (publication.delivery.stage === 'stored') this.#enqueue(publication, GATHER_MS);
  }

  /** Forgets what the gateways said, for an entry that has lost its pods. */
  unfollow(key: string): void {
    const publication = this.#publications.get(key);
    if (!publication?.awaited || publication.delivery.stage === 'writing') return;
    this.#publications.set(key, { ...publication, delivery: { stage: 'stored' }, awaited: false });
  }

  #written(key: string, delivery: Delivery): void {
    const publication = this.#publications.get(key);
    if (publication?.delivery.stage !== 'writing') return;
    if (publication.awaited && delivery.stage === 'stored') this.#enqueue(publication, GATHER_MS);
    this.#advance(publication, delivery);
  }

  #advance(publication: Publication, delivery: Delivery): void {
    const before = publication.delivery;
    publication.delivery = delivery;
    if (before.stage !== delivery.stage || before.trouble?.message !== delivery.trouble?.message)
      this.#parts.wake(publication.key);
  }

  #enqueue(publication: Publication, delayMs: number): void {
    const batch = this.#batches.get(delayMs);
    if (batch && batch.length < BATCH_SIZE) batch.push(publication);
    else void this.#ask([publication], delayMs);
  }

  async #ask(batch: Publication[], delayMs: number): Promise<void> {
    this.#batches.set(delayMs, batch);
    await pause(delayMs, this.#signal);
    if (this.#batches.get(delayMs) === batch) this.#batches.delete(delayMs);
    const current = batch.filter((publication) => this.#publications.get(publication.key) === publication);
    if (current.length === 0 || this.#signal.aborted) return;

    const troubleOf = await this.#parts.gateways
      .pending(Object.fromEntries(current.map(({ key, digest }) => [key, digest])))
      .then(
        (pending) => (key: string) => (pending.has(key) ? NOT_LOADED : undefined),
        (error) => () => ({
          reason: 'GatewayUnavailable',
          message: `Published, but ${messageOf(error)}. Check the gateway's pods.`,
        }),
      );
    for (const publication of current) {
      const trouble = troubleOf(publication.key);
      this.#advance(publication, { stage: trouble ? 'stored' : 'loaded', trouble });
      if (trouble) this.#enqueue(publication, ASK_AGAIN_MS);
    }
  }
}

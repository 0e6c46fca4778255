import { hash } from 'node:crypto';
import { GROUP } from '../api/names.ts';
import { messageOf } from '../api/problem.ts';
import { pause } from '../kube/backoff.ts';
import { TYPES, type ConfigMap } from '../kube/objects.ts';
import type { WatchCache } from '../kube/watch-cache.ts';
import { WorkQueue } from '../kube/work-queue.ts';
import type { Term } from './caches.ts';

export const CLAIMS_LABEL = `${GROUP}/claims`;

/** Room for more than 100,000 families. Changing it would lose track of every stored claim. */
const BUCKETS = 8;
const GATHER_MS = 200;

const bucketOf = (family: string): string =>
  `skillgate-claims-${hash('sha256', family, 'buffer').readUInt8() % BUCKETS}`;

/** A ConfigMap's key can hold no colon, and a family holds no dot. */
const dataKeyOf = (family: string): string => family.replaceAll(':', '.');

/** Which namespace owns each family. The ConfigMaps have no owner, so a claim outlives its Skills. */
export class Claims {
  readonly queue: WorkQueue;
  /** Why claims are not being stored, if they are not. */
  failure: string | undefined;
  readonly #term: Term;
  readonly #home: string;
  readonly #cache: WatchCache<ConfigMap>;
  readonly #onChange: (family: string) => void;
  /** Granted, but not yet seen in the cache. */
  readonly #pending = new Map<string, string>();

  constructor(term: Term, home: string, cache: WatchCache<ConfigMap>, onChange: (family: string) => void) {
    this.#term = term;
    this.#home = home;
    this.#cache = cache;
    this.#onChange = onChange;
    this.queue = new WorkQueue({ handle: () => this.#flush(), concurrency: 1, log: term.log });
    cache.subscribe((current, previous) => {
      for (const key of Object.keys({ ...previous?.data, ...current?.data })) {
        if (current?.data?.[key] === previous?.data?.[key]) continue;
        const family = key.replaceAll('.', ':');
        this.#pending.delete(family);
        onChange(family);
      }
    });
  }

  storedOwnerOf(family: string): string | undefined {
    return this.#cache.get(this.#home, bucketOf(family))?.data?.[dataKeyOf(family)];
  }

  ownerOf(family: string): string | undefined {
    return this.storedOwnerOf(family) ?? this.#pending.get(family);
  }

  /** Takes effect at once, so that two namespaces cannot both be first. It is stored with the next batch. */
  claim(family: string, namespace: string): void {
    if (this.ownerOf(family) !== undefined) return;
    this.#pending.set(family, namespace);
    this.queue.add('claims');
  }

  releaseCommand(family: string): string {
    const patch = JSON.stringify({ data: { [dataKeyOf(family)]: null } });
    return `kubectl -n ${this.#home} patch configmap ${bucketOf(family)} -p '${patch}'`;
  }

  async #flush(): Promise<void> {
    try {
      for (const [bucket, claims] of Map.groupBy(this.#pending, ([family]) => bucketOf(family))) {
        await this.#store(bucket, Object.fromEntries(claims.map(([family, owner]) => [dataKeyOf(family), owner])));
      }
      this.failure = undefined;
    } catch (error) {
      this.failure = messageOf(error);
      for (const family of this.#pending.keys()) this.#onChange(family);
      throw error;
    }
    await pause(GATHER_MS, this.#term.signal);
  }

  /** What is stored already wins, and the write fails if that changes meanwhile. */
  async #store(name: string, claims: Record<string, string>): Promise<void> {
    const { client } = this.#term;
    const live = await client.get<ConfigMap>(TYPES.ConfigMap, this.#home, name);
    const labels = { ...live?.metadata.labels, [CLAIMS_LABEL]: 'true' };
    const metadata = { ...live?.metadata, namespace: this.#home, name, labels, managedFields: [{}] };
    const wanted = { ...TYPES.ConfigMap, metadata, data: { ...claims, ...live?.data } };
    await (live ? client.update(wanted) : client.create(wanted));
  }
}

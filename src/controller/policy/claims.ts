import { GROUP } from '../../api/names.ts';
import { messageOf } from '../../api/problem.ts';
import { pause } from '../../kube/backoff.ts';
import { TYPES, type ConfigMap } from '../../kube/objects.ts';
import type { WatchCache } from '../../kube/watch-cache.ts';
import { WorkQueue } from '../../kube/work-queue.ts';
import type { Term } from '../cluster/caches.ts';

export const CLAIMS_LABEL = `${GROUP}/claims`;

/** Pages are filled in turn, so that a batch of claims costs one small write however many there are already. */
const PAGE_SIZE = 500;
const GATHER_MS = 100;

const pageName = (index: number): string => `skillgate-claims-${index}`;

/** A ConfigMap's key can hold no colon, and a family holds no dot. */
const dataKeyOf = (family: string): string => family.replaceAll(':', '.');

interface Claim {
  readonly owner: string;
  /** The ConfigMap that holds it, or will. */
  readonly page: string;
}

/** Which namespace owns each family. The ConfigMaps have no owner, so a claim outlives its Skills. */
export class Claims {
  readonly queue: WorkQueue;
  /** Why claims are not being stored, if they are not. */
  failure: string | undefined;
  readonly #term: Term;
  readonly #home: string;
  readonly #onChange: (family: string) => void;
  readonly #stored = new Map<string, Claim>();
  /** Granted, but not yet seen in the cache. */
  readonly #pending = new Map<string, Claim>();
  /** Pending claims included. Room that a release frees is used again after a restart. */
  readonly #sizes = new Map<string, number>();

  constructor(term: Term, home: string, cache: WatchCache<ConfigMap>, onChange: (family: string) => void) {
    this.#term = term;
    this.#home = home;
    this.#onChange = onChange;
    this.queue = new WorkQueue({ handle: () => this.#flush(), concurrency: 1, log: term.log });
    cache.subscribe((current, previous) => {
      this.#read((current ?? previous)?.metadata.name ?? '', current?.data ?? {}, previous?.data ?? {});
    });
  }

  storedOwnerOf(family: string): string | undefined {
    return this.#stored.get(family)?.owner;
  }

  ownerOf(family: string): string | undefined {
    return this.#claimOn(family)?.owner;
  }

  /** Takes effect at once, so that two namespaces cannot both be first. It is stored with the next batch. */
  claim(family: string, owner: string): void {
    if (this.#claimOn(family)) return;
    let index = 0;
    while (this.#sizeOf(pageName(index)) >= PAGE_SIZE) index++;
    const page = pageName(index);
    this.#sizes.set(page, this.#sizeOf(page) + 1);
    this.#pending.set(family, { owner, page });
    this.queue.add('claims');
  }

  releaseCommand(family: string): string | undefined {
    const claim = this.#claimOn(family);
    const patch = JSON.stringify({ data: { [dataKeyOf(family)]: null } });
    return claim && `kubectl -n ${this.#home} patch configmap ${claim.page} -p '${patch}'`;
  }

  #claimOn(family: string): Claim | undefined {
    return this.#stored.get(family) ?? this.#pending.get(family);
  }

  #sizeOf(page: string): number {
    return this.#sizes.get(page) ?? 0;
  }

  #read(page: string, now: Readonly<Record<string, string>>, before: Readonly<Record<string, string>>): void {
    this.#sizes.set(page, Math.max(this.#sizeOf(page), Object.keys(now).length));
    for (const key of Object.keys({ ...before, ...now })) {
      const owner = now[key];
      if (owner === before[key]) continue;
      const family = key.replaceAll('.', ':');
      if (owner !== undefined) this.#stored.set(family, { owner, page });
      else if (this.#stored.get(family)?.page === page) this.#stored.delete(family);
      this.#pending.delete(family);
      this.#onChange(family);
    }
  }

  async #flush(): Promise<void> {
    try {
      for (const [page, claims] of Map.groupBy(this.#pending, ([, claim]) => claim.page)) {
        await this.#store(page, Object.fromEntries(claims.map(([family, { owner }]) => [dataKeyOf(family), owner])));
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

import type { KubeClient } from '../../kube/client.ts';
import { hasStatus } from '../../kube/error.ts';
import type { ChildCache } from './caches.ts';
import { isApplied, stamped } from './drift.ts';
import { Echo } from './echo.ts';
import { ownerOf, type Manifest } from '../objects.ts';
import { TroubleError } from '../trouble.ts';

/** Invalid, forbidden by a quota or policy, or (500) not of the kind's shape. */
const REFUSALS = [400, 403, 422, 500];

/** The objects of one kind that resources own. Every write to them passes here, and none reaches anyone else's. */
export class Children<T extends Manifest> {
  readonly #client: KubeClient;
  readonly #cache: ChildCache<T>;
  readonly #echo: Echo;

  constructor(client: KubeClient, cache: ChildCache<T>) {
    this.#client = client;
    this.#cache = cache;
    this.#echo = new Echo(cache);
  }

  of({ metadata }: Manifest): T[] {
    // An owner reference is only a claim, and counts only in the owner's own namespace.
    return this.#cache
      .byIndex('owner', metadata.uid ?? '')
      .filter((child) => child.metadata.namespace === metadata.namespace);
  }

  async ensure(object: T): Promise<void> {
    const wanted = stamped(object);
    const { namespace, name } = wanted.metadata;
    // The cache holds only what carries our labels.
    const live = this.#cache.get(namespace, name) ?? (await this.#client.get<T>(wanted, namespace, name));
    const ours = live && (await this.#unlessLeftOver(live, wanted));
    if (ours && isApplied(wanted, ours)) return;
    try {
      await this.#echo.of(
        await this.#client.apply({ ...wanted, metadata: { ...wanted.metadata, uid: ours?.metadata.uid } }),
      );
    } catch (cause) {
      if (!hasStatus(cause, ...REFUSALS)) throw cause;
      throw new TroubleError({
        reason: 'ObjectRefused',
        message: `The API server refused ${wanted.kind} ${name}: ${cause.message}`,
      });
    }
  }

  async remove(owner: Manifest, name: string): Promise<void> {
    const child = this.of(owner).find(({ metadata }) => metadata.name === name);
    if (child && child.metadata.deletionTimestamp === undefined) await this.#client.delete(child);
  }

  /** Gives back an object of this owner, deletes one of an earlier owner of the same name, and refuses any other. */
  async #unlessLeftOver(live: T, wanted: T): Promise<T | undefined> {
    const [found, owner] = [ownerOf(live), ownerOf(wanted)];
    if (found?.uid === owner?.uid) return live;
    if (found?.apiVersion === owner?.apiVersion && found?.kind === owner?.kind && found?.name === owner?.name) {
      await this.#client.delete(live);
      return undefined;
    }
    throw new TroubleError({
      reason: 'NameConflict',
      message: `${live.kind} ${live.metadata.name} exists and belongs to someone else. Delete it, or rename this resource.`,
    });
  }
}

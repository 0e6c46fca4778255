import { isDeepStrictEqual } from 'node:util';
import { LABELS } from '../../api/names.ts';
import type { Backends } from '../../invoke/ports.ts';
import type { KubeClient } from '../../kube/client.ts';
import { readyOrigins, SERVICE_NAME_LABEL, TYPES, type EndpointSlice } from '../../kube/objects.ts';
import { WatchCache, type WatchScope } from '../../kube/watch-cache.ts';
import { isClosed } from '../namespace-access.ts';

type Slices = WatchCache<EndpointSlice, 'service'>;

const NONE: readonly string[] = Object.freeze([]);

/** Finds the pods of each revision in the EndpointSlices of the Service that has its name. */
export class SliceBackends implements Backends {
  readonly #client: KubeClient;
  readonly #scope: WatchScope;
  /** By namespace, or one under the empty name for them all. */
  readonly #caches = new Map<string, Slices>();
  readonly #origins = new Map<string, readonly string[]>();
  readonly #listeners = new Set<() => void>();

  constructor(client: KubeClient, scope: WatchScope) {
    this.#client = client;
    this.#scope = scope;
    for (const namespace of new Set(scope.namespaces?.length ? scope.namespaces : [''])) {
      const slices: Slices = new WatchCache(client, TYPES.EndpointSlice, {
        ...scope,
        namespaces: namespace ? [namespace] : [],
        labelSelector: LABELS.skill,
        indexes: { service: (slice) => [serviceOf(slice)] },
      });
      slices.subscribe((current, previous) => {
        for (const slice of [current, previous]) if (slice) this.#refresh(slices, serviceOf(slice));
      });
      this.#caches.set(namespace, slices);
    }
  }

  /** Does not wait for a namespace that is closed to the gateway, or deleting one would keep it from serving the rest. */
  async synced(): Promise<void> {
    const waits = [...this.#caches].map(async ([namespace, { synced }]) => {
      const closed = namespace && (await isClosed(this.#client, namespace, [TYPES.EndpointSlice], this.#scope.signal));
      if (!closed) await synced;
    });
    await Promise.all(waits);
  }

  originsOf(namespace: string, revision: string): readonly string[] {
    return this.#origins.get(`${namespace}/${revision}`) ?? NONE;
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  #refresh(slices: Slices, service: string): void {
    // A pod that moves between slices is in both for a moment.
    const origins = [...new Set(slices.byIndex('service', service).flatMap(readyOrigins))].sort();
    if (isDeepStrictEqual(origins, this.#origins.get(service) ?? NONE)) return;
    if (origins.length > 0) this.#origins.set(service, origins);
    else this.#origins.delete(service);
    for (const listener of this.#listeners) listener();
  }
}

function serviceOf({ metadata }: EndpointSlice): string {
  return `${metadata.namespace}/${metadata.labels?.[SERVICE_NAME_LABEL]}`;
}

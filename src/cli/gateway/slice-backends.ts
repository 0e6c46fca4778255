import { isDeepStrictEqual } from 'node:util';
import { LABELS } from '../../api/names.ts';
import type { Backends } from '../../invoke/ports.ts';
import type { KubeClient } from '../../kube/client.ts';
import { readyOrigins, SERVICE_NAME_LABEL, TYPES, type EndpointSlice } from '../../kube/objects.ts';
import { WatchCache, type WatchScope } from '../../kube/watch-cache.ts';

const NONE: readonly string[] = Object.freeze([]);

/** Finds the pods of each revision in the EndpointSlices of the Service that has its name. */
export class SliceBackends implements Backends {
  readonly #slices: WatchCache<EndpointSlice, 'service'>;
  readonly #origins = new Map<string, readonly string[]>();
  readonly #listeners = new Set<() => void>();

  constructor(client: KubeClient, scope: WatchScope) {
    this.#slices = new WatchCache(client, TYPES.EndpointSlice, {
      ...scope,
      labelSelector: LABELS.skill,
      indexes: { service: (slice) => [serviceOf(slice)] },
    });
    this.#slices.subscribe((current, previous) => {
      for (const slice of [current, previous]) if (slice) this.#refresh(serviceOf(slice));
    });
  }

  get synced(): Promise<void> {
    return this.#slices.synced;
  }

  originsOf(namespace: string, revision: string): readonly string[] {
    return this.#origins.get(`${namespace}/${revision}`) ?? NONE;
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  #refresh(service: string): void {
    // A pod that moves between slices is in both for a moment.
    const origins = [...new Set(this.#slices.byIndex('service', service).flatMap(readyOrigins))].sort();
    if (isDeepStrictEqual(origins, this.#origins.get(service) ?? NONE)) return;
    if (origins.length > 0) this.#origins.set(service, origins);
    else this.#origins.delete(service);
    for (const listener of this.#listeners) listener();
  }
}

function serviceOf({ metadata }: EndpointSlice): string {
  return `${metadata.namespace}/${metadata.labels?.[SERVICE_NAME_LABEL]}`;
}

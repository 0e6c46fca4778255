import type { Logger } from 'pino';
import type { KubeClient } from './client.ts';
import { listAndWatch } from './list-watch.ts';
import type { KubeObject, ObjectType } from './objects.ts';

export interface WatchScope {
  /** All of them, if absent or empty. */
  readonly namespaces?: readonly string[];
  /** Ends the watch. */
  readonly signal: AbortSignal;
  readonly log: Logger;
}

export interface WatchOptions<T, Index extends string> extends WatchScope {
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  /** For each index, the keys under which an object is found. */
  readonly indexes?: Readonly<Record<Index, (object: T) => readonly string[]>>;
  /** What to keep of each object. By default, all but its `managedFields`. */
  readonly transform?: (object: T) => T;
  readonly watchSeconds?: number;
}

/** `current` is absent after a deletion. A namesake with another uid is a deletion followed by an addition. */
export type Listener<T> = (current: T | undefined, previous: T | undefined) => void;

const WATCH_SECONDS = 30;

/** A live copy of some objects of one kind. It keeps its last state for as long as the API server is away. */
export class WatchCache<T extends KubeObject, Index extends string = never> {
  /** Resolves once every namespace has been listed, and never if the signal aborts first. */
  readonly synced: Promise<void>;
  readonly #options: WatchOptions<T, Index>;
  readonly #objects = new Map<string, T>();
  readonly #indexed = new Map<string, Set<T>>();
  readonly #listeners: Listener<T>[] = [];

  /** Starts at once. A listener that subscribes in the same tick hears of every object. */
  constructor(client: KubeClient, type: ObjectType, options: WatchOptions<T, Index>) {
    this.#options = options;
    const { labelSelector, fieldSelector, watchSeconds = WATCH_SECONDS, signal, log } = options;
    const namespaces = options.namespaces?.length ? [...new Set(options.namespaces)] : [undefined];
    const listed = namespaces.map((namespace) => {
      const { promise, resolve } = Promise.withResolvers<void>();
      void listAndWatch<T>(client, {
        type,
        selection: { namespace, labelSelector, fieldSelector },
        watchSeconds,
        signal,
        log,
        replace: (objects) => resolve(this.#replace(namespace, objects)),
        put: (object) => this.#set(keyOf(object), object),
        remove: (object) => this.#set(keyOf(object), undefined),
      });
      return promise;
    });
    this.synced = Promise.all(listed).then(() => undefined);
  }

  get(namespace: string, name: string): T | undefined {
    return this.#objects.get(`${namespace}/${name}`);
  }

  values(): Iterable<T> {
    return this.#objects.values();
  }

  byIndex(index: Index, key: string): T[] {
    return [...(this.#indexed.get(`${index}/${key}`) ?? [])];
  }

  /** The listener runs after the cache and its indexes have changed. */
  subscribe(listener: Listener<T>): void {
    this.#listeners.push(listener);
  }

  #replace(namespace: string | undefined, objects: readonly T[]): void {
    const listed = new Map(objects.map((object) => [keyOf(object), object]));
    // Additions go first, so that what moved from one object to another is never missing.
    for (const [key, object] of listed) this.#set(key, object);
    for (const [key, { metadata }] of this.#objects) {
      if (!listed.has(key) && (namespace === undefined || metadata.namespace === namespace)) this.#set(key, undefined);
    }
  }

  #set(key: string, object: T | undefined): void {
    const known = this.#objects.get(key)?.metadata;
    if (known && object && known.uid !== object.metadata.uid) this.#set(key, undefined);
    else if (known?.resourceVersion === object?.metadata.resourceVersion) return;

    const { transform = withoutManagedFields } = this.#options;
    const previous = this.#objects.get(key);
    const current = object && (this.#guarded(key, () => transform(object)) ?? object);
    if (current) this.#objects.set(key, current);
    else this.#objects.delete(key);
    if (previous) this.#unindex(previous);
    if (current) this.#index(current);
    for (const listener of this.#listeners) this.#guarded(key, () => listener(current, previous));
  }

  #index(object: T): void {
    for (const key of this.#indexKeys(object)) {
      this.#indexed.set(key, (this.#indexed.get(key) ?? new Set<T>()).add(object));
    }
  }

  #unindex(object: T): void {
    for (const key of this.#indexKeys(object)) {
      const members = this.#indexed.get(key);
      if (members?.delete(object) && members.size === 0) this.#indexed.delete(key);
    }
  }

  #indexKeys(object: T): string[] {
    return Object.entries<(object: T) => readonly string[]>(this.#options.indexes ?? {}).flatMap(
      ([index, keysOf]) => this.#guarded(keyOf(object), () => keysOf(object).map((key) => `${index}/${key}`)) ?? [],
    );
  }

  /** One object that trips a callback must not hold up the others. */
  #guarded<Result>(key: string, callback: () => Result): Result | undefined {
    try {
      return callback();
    } catch (error) {
      this.#options.log.error({ err: error, object: key }, 'Could not handle a watched object');
      return undefined;
    }
  }
}

function keyOf({ metadata }: KubeObject): string {
  return `${metadata.namespace}/${metadata.name}`;
}

function withoutManagedFields<T extends KubeObject>(object: T): T {
  const { managedFields: _, ...metadata } = object.metadata;
  return { ...object, metadata };
}

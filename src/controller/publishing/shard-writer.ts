import { isDeepStrictEqual } from 'node:util';
import { GROUP, LABELS, OBJECTS } from '../../api/names.ts';
import { messageOf } from '../../api/problem.ts';
import { pause } from '../../kube/backoff.ts';
import { TYPES, type ConfigMap } from '../../kube/objects.ts';
import type { WatchCache } from '../../kube/watch-cache.ts';
import { WorkQueue } from '../../kube/work-queue.ts';
import { FORMAT_KEY, FORMAT_VERSION } from '../../registry/shards.ts';
import type { Term } from '../cluster/caches.ts';
import { Layout } from './layout.ts';

/** The first edit after a quiet spell is written at once. Those that follow it share a write. */
const GATHER_MS = 100;
const COUNT_ANNOTATION = `${GROUP}/shards`;
const SHARD_NAME = new RegExp(`^${OBJECTS.registry}(?:-([1-9][0-9]{0,3}))?$`);

const nameOf = (index: number): string => (index === 0 ? OBJECTS.registry : `${OBJECTS.registry}-${index}`);

function indexOf({ metadata }: ConfigMap): number | undefined {
  const match = SHARD_NAME.exec(metadata.name);
  return match ? Number(match[1] ?? 0) : undefined;
}

export interface ShardListener {
  stored(key: string): void;
  failed(key: string, message: string): void;
}

/** Keeps the registry's ConfigMaps equal to a set of texts. Shards are emptied but never deleted. */
export class ShardWriter {
  readonly queue: WorkQueue;
  readonly #term: Term;
  readonly #home: string;
  readonly #cache: WatchCache<ConfigMap>;
  readonly #listener: ShardListener;
  readonly #layout = new Layout();
  /** Each shard as we last read or wrote it. */
  readonly #known = new Map<number, ConfigMap>();
  /** The version of each shard that the watch last reported. */
  readonly #heard = new Map<number, number>();

  constructor(term: Term, home: string, cache: WatchCache<ConfigMap>, listener: ShardListener) {
    this.#term = term;
    this.#home = home;
    this.#cache = cache;
    this.#listener = listener;
    this.queue = new WorkQueue({ handle: () => this.#flush(), concurrency: 1, log: term.log });
    cache.subscribe((current, previous) => {
      const index = indexOf((current ?? previous) as ConfigMap);
      if (index === undefined) return;
      this.#heard.set(index, Number(current?.metadata.resourceVersion ?? Infinity));
      this.queue.add('registry');
    });
  }

  /** Learns where entries are, so that a restart moves none, and returns their keys. Call it before any `set`. */
  adopt(): string[] {
    this.#layout.adopt(0, {});
    for (const shard of this.#cache.values()) {
      const index = indexOf(shard);
      if (index === undefined) continue;
      const { [FORMAT_KEY]: _format, ...texts } = shard.data ?? {};
      this.#layout.adopt(index, texts);
      this.#known.set(index, shard);
      // Gateways keep a deleted shard's entries until it is back, so even an empty one must come back.
      const count = Number(shard.metadata.annotations?.[COUNT_ANNOTATION]);
      if (SHARD_NAME.test(nameOf(count - 1))) this.#layout.adopt(count - 1, {});
    }
    this.queue.add('registry');
    return this.#layout.keys();
  }

  set(key: string, text: string | undefined): void {
    if (text === undefined) this.#layout.delete(key);
    else this.#layout.set(key, text);
    this.queue.add('registry');
  }

  async #flush(): Promise<void> {
    const { dirty } = this.#layout;
    for (const [index, version] of this.#heard) {
      if (version <= Number(this.#known.get(index)?.metadata.resourceVersion)) continue;
      this.#known.delete(index);
      dirty.add(index);
    }
    this.#heard.clear();
    if (dirty.size === 0) return;

    // The first shard goes last: when it appears, the registry is complete.
    const failures: unknown[] = [];
    for (const index of [...dirty].sort((a, b) => b - a)) {
      if (index === 0 && failures.length > 0 && !this.#known.has(0)) break;
      await this.#store(index).catch((error) => failures.push(error));
    }
    if (failures.length > 0) throw failures[0];
    if (dirty.size > 0) this.queue.add('registry');
    await pause(GATHER_MS, this.#term.signal);
  }

  async #store(index: number): Promise<void> {
    this.#layout.dirty.delete(index);
    const texts = this.#layout.textsOf(index);
    try {
      this.#known.set(index, await this.#write(index, { [FORMAT_KEY]: FORMAT_VERSION, ...texts }));
    } catch (error) {
      this.#known.delete(index);
      this.#layout.dirty.add(index);
      for (const key of Object.keys(texts)) this.#listener.failed(key, messageOf(error));
      throw error;
    }
    for (const key of this.#layout.written(index, texts)) this.#listener.stored(key);
  }

  /** A whole replacement at a known version, which drops keys that others added and fails for a deposed leader. */
  async #write(index: number, data: Record<string, string>): Promise<ConfigMap> {
    const { client } = this.#term;
    const name = nameOf(index);
    const live = this.#known.get(index) ?? (await client.get<ConfigMap>(TYPES.ConfigMap, this.#home, name));
    const labels = { ...live?.metadata.labels, [LABELS.registry]: 'true' };
    const annotations = {
      ...live?.metadata.annotations,
      ...(index === 0 && { [COUNT_ANNOTATION]: String(this.#layout.count) }),
    };
    const found = [live?.metadata.labels, live?.metadata.annotations ?? {}, { ...live?.data }];
    if (live && isDeepStrictEqual(found, [labels, annotations, data])) return live;
    // One empty item turns off field tracking, which would repeat every key.
    const metadata = { ...live?.metadata, namespace: this.#home, name, labels, annotations, managedFields: [{}] };
    const wanted = { ...TYPES.ConfigMap, metadata, data };
    return live ? client.update(wanted) : client.create(wanted);
  }
}

import type { Logger } from 'pino';
import { OBJECTS } from '../../api/names.ts';
import type { ConfigMap } from '../../kube/objects.ts';
import type { ShardReader } from '../../registry/shards.ts';

/** Ample time for a controller to put one shard back, even across a change of leader. */
const REBUILD_MS = 60_000;

/**
 * Passes the registry's ConfigMaps to a reader. The controller empties shards and never deletes one, so a deletion is an
 * accident: the entries stay in service while it rebuilds. They cannot stay for ever, as a revoked grant may be one.
 */
export class ShardFollower {
  readonly #reader: ShardReader;
  readonly #log: Logger;
  readonly #deleted = new Map<string, NodeJS.Timeout>();
  #hasHead = false;

  constructor(reader: ShardReader, log: Logger) {
    this.#reader = reader;
    this.#log = log;
  }

  follow(current: ConfigMap | undefined, previous: ConfigMap | undefined): void {
    if (current) this.#written(current.metadata.name, current.data ?? {});
    else if (previous) this.#lost(previous.metadata.name);
  }

  #written(shard: string, data: Readonly<Record<string, string>>): void {
    clearTimeout(this.#deleted.get(shard));
    this.#deleted.delete(shard);
    this.#reader.update(shard, data);
    if (shard !== OBJECTS.registry || this.#hasHead) return;
    // The head is written last, so the rebuild is complete. After a new list, its deletions are yet to be reported.
    this.#hasHead = true;
    queueMicrotask(() => this.#deleted.forEach((_timer, name) => this.#forget(name)));
  }

  #lost(shard: string): void {
    this.#log.warn({ shard }, 'A registry shard was deleted; serving its last entries until it is rebuilt');
    if (shard === OBJECTS.registry) this.#hasHead = false;
    this.#deleted.set(shard, setTimeout(() => this.#forget(shard), REBUILD_MS).unref());
  }

  #forget(shard: string): void {
    if (!this.#hasHead) return;
    clearTimeout(this.#deleted.get(shard));
    this.#deleted.delete(shard);
    this.#reader.update(shard, undefined);
  }
}

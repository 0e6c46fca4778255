import type { Logger } from 'pino';
import { messageOf } from '../api/problem.ts';
import { backoffMs, pause } from './backoff.ts';
import type { KubeClient, Selection } from './client.ts';
import { hasStatus } from './error.ts';
import type { KubeObject, ObjectType } from './objects.ts';

export interface ListWatch<T> {
  readonly type: ObjectType;
  readonly selection: Selection;
  /** Each watch is renewed after one to one and a half times this, which bounds how long silence goes unnoticed. */
  readonly watchSeconds: number;
  readonly signal: AbortSignal;
  readonly log: Logger;
  replace(objects: readonly T[]): void;
  put(object: T): void;
  remove(object: T): void;
}

const MAX_BACKOFF_MS = 5000;
/** A watch that ends sooner counts as a failure even if it ends cleanly, or a flapping proxy would cause a storm. */
const STEADY_MS = 1000;

/** Lists, then watches from there, one request at a time, until the signal aborts. Never rejects. */
export async function listAndWatch<T extends KubeObject>(kube: KubeClient, task: ListWatch<T>): Promise<void> {
  const { type, selection, signal, log } = task;
  const client = kube.until(signal);
  let resourceVersion: string | undefined;
  let failures = 0;

  while (!signal.aborted) {
    let watchingSince = Infinity;
    try {
      if (resourceVersion === undefined) {
        const list = await client.list<T>(type, selection);
        task.replace(list.items);
        resourceVersion = list.resourceVersion;
      }
      watchingSince = performance.now();
      const timeoutSeconds = Math.round(task.watchSeconds * (1 + Math.random() / 2));
      for await (const event of client.watch<T>(type, { ...selection, resourceVersion, timeoutSeconds })) {
        resourceVersion = event.object.metadata.resourceVersion;
        if (event.type === 'BOOKMARK') continue;
        if (event.type === 'DELETED') task.remove(event.object);
        else task.put(event.object);
        failures = 0;
      }
    } catch (error) {
      if (signal.aborted) return;
      // 410: the server has forgotten our version. 504: it has not reached it, as after a restore from backup.
      if (hasStatus(error, 410, 504)) resourceVersion = undefined;
      const level = hasStatus(error, 410) ? 'debug' : 'warn';
      log[level]({ kind: type.kind, ...selection, error: messageOf(error) }, 'Watch interrupted; retrying');
    }
    failures = performance.now() - watchingSince >= STEADY_MS ? 0 : failures + 1;
    if (failures > 0) await pause(backoffMs(failures, MAX_BACKOFF_MS), signal);
  }
}

import type { Kind } from '../../api/resources.ts';
import type { Caches } from '../cluster/caches.ts';
import { GrantReconciler } from './grant-reconciler.ts';
import type { Stored } from '../objects.ts';
import { SkillReconciler, type ReconcilerParts } from './skill-reconciler.ts';

/** Looks after one resource for as long as it exists. */
export interface Reconciler {
  /** Sets the resource's registry entry, with no I/O. */
  publish(stored: Stored): void;
  /** One whole pass, publishing included. */
  reconcile(stored: Stored): Promise<void>;
  release?(): void;
}

/** Finds the reconciler for an entry's key, and clears up after resources that are gone. */
export class Reconcilers {
  readonly #resources: Caches['resources'];
  readonly #parts: ReconcilerParts;
  readonly #active = new Map<string, { readonly uid?: string; readonly reconciler: Reconciler }>();

  constructor(resources: Caches['resources'], parts: ReconcilerParts) {
    this.#resources = resources;
    this.#parts = parts;
  }

  publish(key: string): void {
    const stored = this.#find(key);
    if (stored) this.#reconcilerOf(key, stored).publish(stored);
  }

  async reconcile(key: string): Promise<void> {
    const stored = this.#find(key);
    if (stored) await this.#reconcilerOf(key, stored).reconcile(stored);
  }

  /** The garbage collector removes a deleted resource's objects, so only its entry is ours to remove. */
  #find(key: string): Stored | undefined {
    const [kind = '', namespace = '', name = ''] = key.split('_');
    const found = Object.hasOwn(this.#resources, kind) ? this.#resources[kind as Kind].get(namespace, name) : undefined;
    const stored = found?.metadata.deletionTimestamp === undefined ? found : undefined;
    const active = this.#active.get(key);
    if (active?.uid !== stored?.metadata.uid) {
      active?.reconciler.release?.();
      this.#active.delete(key);
    }
    if (!stored) this.#parts.publisher.publish(key, undefined);
    return stored;
  }

  #reconcilerOf(key: string, { kind, metadata }: Stored): Reconciler {
    const { publisher, status } = this.#parts;
    const reconciler =
      this.#active.get(key)?.reconciler ??
      (kind === 'SkillGrant' ? new GrantReconciler(key, publisher, status) : new SkillReconciler(key, this.#parts));
    this.#active.set(key, { uid: metadata.uid, reconciler });
    return reconciler;
  }
}

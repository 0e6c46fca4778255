import type { KubeClient } from './client.ts';
import { hasStatus } from './error.ts';
import { microTime, TYPES, type KubeObject } from './objects.ts';

interface Lease extends KubeObject {
  readonly spec?: {
    readonly holderIdentity?: string;
    readonly leaseDurationSeconds?: number;
    readonly acquireTime?: string;
    readonly renewTime?: string;
    readonly leaseTransitions?: number;
  };
}

export interface LeaseOptions {
  readonly namespace: string;
  readonly name: string;
  /** Unique to this process. */
  readonly identity: string;
  readonly leaseSeconds: number;
}

/** One candidate's view of a Lease. Every write names the version that it read, so two cannot both win. */
export class LeaseLock {
  readonly #options: LeaseOptions;
  /** The Lease as last seen, and since when by our own clock: the holder's clock may be set differently. */
  #seen: { readonly lease: Lease; readonly since: number } | undefined;

  constructor(options: LeaseOptions) {
    this.#options = options;
  }

  /** Takes or renews the Lease. False means that another candidate has it. */
  async claim(client: KubeClient): Promise<boolean> {
    const { namespace, name, identity, leaseSeconds } = this.#options;
    const lease = await client.get<Lease>(TYPES.Lease, namespace, name);
    if (lease && lease.metadata.resourceVersion !== this.#seen?.lease.metadata.resourceVersion) {
      this.#seen = { lease, since: performance.now() };
    }
    // Deleting a Lease does not tell its holder to stop, so the last one seen counts until it expires.
    if (this.#heldByAnother()) return false;

    const now = microTime();
    const takeover = { acquireTime: now, leaseTransitions: lease ? (lease.spec?.leaseTransitions ?? 0) + 1 : 0 };
    const tenure = lease?.spec?.holderIdentity === identity ? lease.spec : takeover;
    const spec = { ...tenure, holderIdentity: identity, leaseDurationSeconds: leaseSeconds, renewTime: now };
    try {
      if (lease) await client.update({ ...lease, spec });
      else await client.create({ ...TYPES.Lease, metadata: { namespace, name }, spec });
      return true;
    } catch (error) {
      if (hasStatus(error, 409)) return false;
      throw error;
    }
  }

  /** Lets the next candidate in at once. */
  async release(client: KubeClient): Promise<void> {
    const { namespace, name, identity } = this.#options;
    const lease = await client.get<Lease>(TYPES.Lease, namespace, name);
    if (lease?.spec?.holderIdentity !== identity) return;
    await client.update({ ...lease, spec: { ...lease.spec, holderIdentity: undefined } });
  }

  #heldByAnother(): boolean {
    if (!this.#seen) return false;
    const { holderIdentity, leaseDurationSeconds = this.#options.leaseSeconds } = this.#seen.lease.spec ?? {};
    if (!holderIdentity || holderIdentity === this.#options.identity) return false;
    return performance.now() - this.#seen.since < leaseDurationSeconds * 1000;
  }
}

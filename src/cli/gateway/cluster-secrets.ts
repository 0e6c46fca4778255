import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { messageOf } from '../../api/problem.ts';
import type { Secrets } from '../../invoke/ports.ts';
import type { KubeClient } from '../../kube/client.ts';
import { hasStatus } from '../../kube/error.ts';
import { secretValues, TYPES, type Secret } from '../../kube/objects.ts';

interface Reading {
  /** The Secret's values, or why there are none. */
  outcome: ReadonlyMap<string, string> | string;
  staleAt: number;
  /** Resolves once `outcome` is as fresh as is worth waiting for. */
  settled?: Promise<void>;
}

const LIFE_MS = 5000;
/** How long a call waits for fresh values when it could go on with old ones. */
const PATIENCE_MS = 250;
const MAX_SECRETS = 10_000;

/** Reads Secrets by name, which needs no right to list them. Values outlive an outage, but not a refusal. */
export class ClusterSecrets implements Secrets {
  readonly #client: KubeClient;
  readonly #log: Logger;
  readonly #lifeMs: number;
  readonly #readings = new LRUCache<string, Reading>({
    max: MAX_SECRETS,
    memoMethod: () => ({ outcome: 'has not been read', staleAt: 0 }),
  });

  constructor(client: KubeClient, log: Logger, lifeMs: number = LIFE_MS) {
    this.#client = client;
    this.#log = log;
    this.#lifeMs = lifeMs;
  }

  async read(namespace: string, name: string, key: string): Promise<string> {
    const reading = this.#readings.memo(`${namespace}/${name}`);
    if (performance.now() >= reading.staleAt) {
      const refreshed = this.#refresh(reading, namespace, name);
      reading.settled = typeof reading.outcome === 'string' ? refreshed : Promise.race([refreshed, sleep(PATIENCE_MS)]);
    }
    await reading.settled;

    const { outcome } = reading;
    if (typeof outcome === 'string') throw new Error(`The Secret ${namespace}/${name} ${outcome}`);
    const value = outcome.get(key);
    if (value === undefined) throw new Error(`The Secret ${namespace}/${name} has no key "${key}": add it`);
    return value;
  }

  async #refresh(reading: Reading, namespace: string, name: string): Promise<void> {
    reading.staleAt = Infinity;
    try {
      const secret = await this.#client.get<Secret>(TYPES.Secret, namespace, name);
      reading.outcome = secret ? secretValues(secret) : 'does not exist: create it';
    } catch (error) {
      this.#log.warn({ namespace, name, error: messageOf(error) }, 'Could not read a Secret');
      if (hasStatus(error, 403)) {
        reading.outcome = `is closed to the gateway: bind its ServiceAccount to a Role in ${namespace} that may get it`;
      } else if (typeof reading.outcome === 'string') {
        reading.outcome = "could not be read from the API server: the gateway's log says why";
      }
    }
    reading.staleAt = performance.now() + this.#lifeMs;
  }
}

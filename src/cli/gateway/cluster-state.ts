import type { Logger } from 'pino';
import { LABELS, OBJECTS } from '../../api/names.ts';
import { messageOf } from '../../api/problem.ts';
import type { KubeClient } from '../../kube/client.ts';
import { secretValues, TYPES, type ConfigMap, type Secret } from '../../kube/objects.ts';
import { WatchCache } from '../../kube/watch-cache.ts';
import { Keyring } from '../../ledger/keyring.ts';
import { Registry } from '../../registry/registry.ts';
import { ShardReader } from '../../registry/shards.ts';
import { ShardFollower } from './shard-follower.ts';
import { SliceBackends } from './slice-backends.ts';

export interface ClusterOptions {
  readonly namespace: string;
  /** Where skills' pods are. All namespaces, if empty. */
  readonly watchNamespaces: readonly string[];
  readonly signingSecret: string;
  readonly signal: AbortSignal;
  readonly log: Logger;
}

/** All that the gateway follows in a cluster. Each part keeps its last good state while the API server is away. */
export class ClusterState {
  readonly registry = new Registry();
  readonly keyring = new Keyring();
  readonly backends: SliceBackends;
  readonly #log: Logger;
  #internalToken: string | undefined;
  #synced = false;

  constructor(client: KubeClient, { namespace, watchNamespaces, signingSecret, signal, log }: ClusterOptions) {
    this.#log = log;
    this.backends = new SliceBackends(client, { namespaces: watchNamespaces, signal, log });

    const home = { namespaces: [namespace], signal, log };
    const shards = new WatchCache<ConfigMap>(client, TYPES.ConfigMap, {
      ...home,
      labelSelector: `${LABELS.registry}=true`,
    });
    const follower = new ShardFollower(new ShardReader(this.registry, log), log);
    shards.subscribe((current, previous) => follower.follow(current, previous));

    // Selecting by name lets a Role name the only two Secrets that the gateway may list.
    const watchSecret = (name: string): WatchCache<Secret> =>
      new WatchCache(client, TYPES.Secret, { ...home, fieldSelector: `metadata.name=${name}` });
    const [signing, internal] = [watchSecret(signingSecret), watchSecret(OBJECTS.internalSecret)];
    signing.subscribe((secret) => secret && this.#useKeys(secret));
    internal.subscribe((secret) => (this.#internalToken = secretValues(secret).get('token') || undefined));

    void Promise.all([shards, signing, internal].map((watch) => watch.synced)).then(async () => {
      // Only now is a refusal known to concern one namespace, and not the whole install.
      await this.backends.synced();
      this.#synced = true;
      if (!this.keyring.signer) log.warn({ secret: signingSecret }, 'Not ready until this Secret holds a signing key');
    });
  }

  /** Once true, always true. */
  get ready(): boolean {
    return this.#synced && this.keyring.signer !== undefined;
  }

  get internalToken(): string | undefined {
    return this.#internalToken;
  }

  #useKeys(secret: Secret): void {
    try {
      this.keyring.replace(Object.fromEntries(secretValues(secret)));
    } catch (error) {
      this.#log.error({ secret: secret.metadata.name, error: messageOf(error) }, 'Ignoring unusable signing keys');
    }
  }
}

import { randomBytes } from 'node:crypto';
import { OBJECTS } from '../../api/names.ts';
import type { Term } from '../../controller/cluster/caches.ts';
import type { Config } from '../../controller/config.ts';
import { secretValues, TYPES, type Secret } from '../../kube/objects.ts';
import { WatchCache } from '../../kube/watch-cache.ts';
import { WorkQueue } from '../../kube/work-queue.ts';
import { generateKeyFiles } from '../../ledger/keyring.ts';

/** Makes a Secret whenever it is missing, and never changes one. It has no owner, so it outlives the install. */
function keep(term: Term, namespace: string, name: string, generate: () => object): WatchCache<Secret> {
  const { client, signal, log } = term;
  const scope = { namespaces: [namespace], fieldSelector: `metadata.name=${name}`, signal, log };
  const cache = new WatchCache<Secret>(client, TYPES.Secret, scope);
  const handle = async (): Promise<void> => {
    if (cache.get(namespace, name)) return;
    await client.create({ ...TYPES.Secret, metadata: { namespace, name }, stringData: generate() });
    log.info({ secret: name }, 'Made a Secret');
  };
  const queue = new WorkQueue({ handle, concurrency: 1, log });
  cache.subscribe(() => queue.add(name));
  queue.add(name);
  void cache.synced.then(() => queue.start());
  signal.addEventListener('abort', () => void queue.stop());
  return cache;
}

/** Provides the gateway's two Secrets for one term, and gives a way to read the internal token. */
export function keepSecrets(term: Term, { namespace, signingSecret }: Config): () => string | undefined {
  // A Secret of the administrator's may be on its way from a vault, and keys of ours would take its place.
  if (signingSecret === OBJECTS.signingSecret) keep(term, namespace, signingSecret, generateKeyFiles);
  const internal = keep(term, namespace, OBJECTS.internalSecret, () => ({ token: randomBytes(32).toString('hex') }));
  return () => secretValues(internal.get(namespace, OBJECTS.internalSecret)).get('token');
}

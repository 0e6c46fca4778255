import { readKeyFiles, writeKeyFiles } from '../../ledger/key-folder.ts';
import { type KeyFiles, Keyring, rotateKeyFiles } from '../../ledger/keyring.ts';
import { type Secret, secretValues, TYPES } from '../../kube/objects.ts';
import { dataDirOf, type StoreFlags } from './store.ts';

export interface KeyFlags extends StoreFlags {
  readonly namespace?: string;
  readonly signingSecret: string;
}

interface KeyHolder {
  readonly files: KeyFiles;
  /** Adds or replaces these, and leaves the others. */
  write(files: KeyFiles): Promise<unknown>;
}

export function rotateKey(flags: KeyFlags): Promise<void> {
  return withKeys(flags, async (holder) => {
    const changes = rotateKeyFiles(holder.files);
    await holder.write(changes);
    console.log(`Receipts are now signed by ${new Keyring(changes).signer?.jwk.kid}.`);
  });
}

/** Finds the signing keys in the cluster, with the user's own credentials, or else in the data folder. */
export async function withKeys<T>(flags: KeyFlags, work: (holder: KeyHolder) => Promise<T>): Promise<T> {
  const { namespace, signingSecret } = flags;
  if (namespace === undefined) {
    const data = dataDirOf(flags);
    const files = readKeyFiles(data);
    if (Object.keys(files).length === 0)
      throw new Error(`${data} holds no signing key: for a cluster, give --namespace`);
    return work({ files, write: async (changes) => writeKeyFiles(data, changes) });
  }
  const { inCluster } = await import('../cluster.ts');
  return inCluster({ namespace }, async ({ client }) => {
    const secret = await client.get<Secret>(TYPES.Secret, namespace, signingSecret);
    if (!secret) throw new Error(`there is no Secret ${signingSecret} in the namespace ${namespace}`);
    const files = Object.fromEntries(secretValues(secret));
    return work({ files, write: (stringData) => client.update({ ...secret, stringData }) });
  });
}

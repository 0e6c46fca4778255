import { Keyring } from '../../ledger/keyring.ts';
import { openLedger } from '../../ledger/ledger.ts';
import { rememberedKeys } from '../../ledger/query.ts';
import { type KeyFlags, withKeys } from './keys.ts';
import { withProgress } from '../progress.ts';
import { log, withStore } from './store.ts';

/** The prune is itself a signed record, which is how verification tells it from tampering. */
export function prune(flags: KeyFlags & { readonly before: number }): Promise<void> {
  return withStore(flags, async (store) => {
    const keyring = new Keyring(await withKeys(flags, async ({ files }) => files));
    const { keys } = await rememberedKeys(store);
    if (!keyring.jwks().keys.some(({ kid }) => keys.some((key) => key.kid === kid))) {
      throw new Error('none of these keys has signed in this store: check --data or --namespace');
    }
    const ledger = await openLedger({ store, keyring, log });
    const groups = await withProgress('Pruning', 'groups', (report) => ledger.prune(flags.before, report)).finally(() =>
      ledger.close(),
    );
    console.log(`Removed the payloads of ${groups} group(s) stored before ${new Date(flags.before).toISOString()}.`);
  });
}

import { backUp } from '../../store/backup.ts';
import { withProgress } from '../progress.ts';
import { log, type StoreFlags, withStore } from './store.ts';

export async function backup(flags: StoreFlags & { readonly out: string }): Promise<void> {
  const file = await withStore(flags, (store) =>
    withProgress('Copying', 'rows', (report) => backUp(store, flags.out, log, report)),
  );
  console.log(`Wrote ${file}. It holds no private key.`);
}

import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { EXPORTS } from '../../ledger/export.ts';
import type { Filter } from '../../ledger/filter.ts';
import { type StoreFlags, withStore } from './store.ts';

export interface ExportFlags extends StoreFlags, Filter {
  readonly format: keyof typeof EXPORTS;
  readonly out?: string;
}

export function exportLog({ data, format, out, ...filter }: ExportFlags): Promise<void> {
  return withStore({ data }, async (store) => {
    const sink = out === undefined ? process.stdout : (await open(out, 'wx', 0o600)).createWriteStream();
    await pipeline(EXPORTS[format](store, filter), sink).catch((error: NodeJS.ErrnoException) => {
      // A reader such as `head` has had enough.
      if (error.code !== 'EPIPE') throw error;
    });
  });
}

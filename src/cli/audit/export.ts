import { existsSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';
import { EXPORTS } from '../../ledger/export.ts';
import type { Filter } from '../../ledger/filter.ts';
import { counted, withProgress } from '../progress.ts';
import { type StoreFlags, withStore } from './store.ts';

const CHUNK_LENGTH = 2 ** 16;

export interface ExportFlags extends StoreFlags, Filter {
  readonly format: keyof typeof EXPORTS;
  readonly out?: string;
}

export async function exportLog({ data, format, out, ...filter }: ExportFlags): Promise<void> {
  const { since = -Infinity, until = Infinity } = filter;
  if (since >= until) throw new Error('--since must be earlier than --until');
  if (out !== undefined && existsSync(out)) throw new Error(`${out} exists already, and an export overwrites nothing`);
  await withStore({ data }, (store) =>
    withProgress('Exporting', 'lines', (report) => {
      const chunks = inChunks(counted(EXPORTS[format](store, filter), report));
      return out === undefined ? print(chunks) : save(chunks, out);
    }),
  );
  if (out !== undefined) console.error(`Wrote ${out}.`);
}

async function print(chunks: AsyncIterable<string>): Promise<void> {
  await pipeline(chunks, process.stdout).catch((error: NodeJS.ErrnoException) => {
    // A reader such as `head` has had enough.
    if (error.code !== 'EPIPE') throw error;
  });
}

/** An unfinished export must never pass for a whole one, so the file gets its name last. */
async function save(chunks: AsyncIterable<string>, file: string): Promise<void> {
  const unfinished = `${file}.unfinished-${process.pid}`;
  try {
    await writeFile(unfinished, chunks, { flag: 'wx', mode: 0o600, flush: true });
    await rename(unfinished, file);
  } finally {
    await rm(unfinished, { force: true });
  }
}

async function* inChunks(lines: AsyncIterable<string>): AsyncGenerator<string> {
  let chunk = '';
  for await (const line of lines) {
    chunk += line;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}

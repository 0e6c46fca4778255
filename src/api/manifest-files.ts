import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileFault, type LocatedFault } from './located.ts';
import { messageOf } from './problem.ts';

const MAX_FILE_MIB = 8;
export const MANIFEST_NAME = /\.(ya?ml|json)$/i;

/** Reads a file as UTF-8, without its byte order mark. */
export async function readText(file: string): Promise<string> {
  if (statSync(file).size > MAX_FILE_MIB << 20)
    throw new Error(`is larger than ${MAX_FILE_MIB} MiB: split it, or move it out of the folder`);
  // For a small file, the round trips of an asynchronous read cost ten times the read.
  const bytes = readFileSync(file);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Error('is not UTF-8 text: save it as UTF-8');
  }
}

/** The named files, and the YAML and JSON files under the named folders: each once, in a stable order. */
export function findFiles(paths: readonly string[]): { files: string[]; faults: LocatedFault[] } {
  const seen = new Set<string>();
  const files: string[] = [];
  const faults: LocatedFault[] = [];

  function add(path: string, real: string): void {
    if (!seen.has(real)) files.push(path);
    seen.add(real);
  }

  function visit(path: string, isWanted: boolean): void {
    try {
      const [real, status] = [realpathSync.native(path), statSync(path)];
      if (seen.has(real) || !(isWanted || status.isDirectory())) return;
      if (!status.isDirectory()) return add(path, real);
      seen.add(real);
      const entries = readdirSync(path, { withFileTypes: true });
      for (const entry of entries.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
        if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
        const isManifest = MANIFEST_NAME.test(entry.name);
        if (!entry.isFile()) visit(join(path, entry.name), isManifest);
        else if (isManifest) add(join(path, entry.name), join(real, entry.name));
      }
    } catch (error) {
      const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
      if (isWanted || !isMissing) faults.push(fileFault(path, isMissing ? 'no such file or folder' : messageOf(error)));
    }
  }

  for (const path of paths) visit(path, true);
  return { files, faults };
}

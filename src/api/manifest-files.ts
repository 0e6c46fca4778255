import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { fileFault, type LocatedFault } from './located.ts';
import { messageOf } from './problem.ts';

const MAX_FILE_MIB = 8;
const MANIFEST_NAME = /\.(ya?ml|json)$/i;

/** Reads a file as UTF-8, without its byte order mark. */
export async function readText(file: string): Promise<string> {
  if ((await stat(file)).size > MAX_FILE_MIB << 20)
    throw new Error(`is larger than ${MAX_FILE_MIB} MiB: split it, or move it out of the folder`);
  const bytes = await readFile(file);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Error('is not UTF-8 text: save it as UTF-8');
  }
}

/** The named files, and the YAML and JSON files under the named folders: each once, in a stable order. */
export async function findFiles(paths: readonly string[]): Promise<{ files: string[]; faults: LocatedFault[] }> {
  const seen = new Set<string>();
  const files: string[] = [];
  const faults: LocatedFault[] = [];

  async function visit(path: string, isWanted: boolean): Promise<void> {
    try {
      const [real, status] = await Promise.all([realpath(path), stat(path)]);
      if (seen.has(real) || !(isWanted || status.isDirectory())) return;
      seen.add(real);
      if (!status.isDirectory()) return void files.push(path);
      const entries = await readdir(path, { withFileTypes: true });
      for (const entry of entries.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
        if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
        const isManifest = MANIFEST_NAME.test(entry.name);
        if (isManifest || !entry.isFile()) await visit(join(path, entry.name), isManifest);
      }
    } catch (error) {
      const isMissing = (error as NodeJS.ErrnoException).code === 'ENOENT';
      if (isWanted || !isMissing) faults.push(fileFault(path, isMissing ? 'no such file or folder' : messageOf(error)));
    }
  }

  for (const path of paths) await visit(path, true);
  return { files, faults };
}

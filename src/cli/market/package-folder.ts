import { existsSync } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { checkContents } from '../../market/archive.ts';
import { EXTENSION } from '../../market/package.ts';
import { checkPath } from '../../market/paths.ts';
import { Refusal } from '../../market/refusal.ts';
import { SQLITE_FILE } from '../../store/store.ts';

/** With the start of its body, since code may well mention the header alone. */
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(\s|\\[rn]){1,200}[A-Za-z0-9+/]{40}/;
const ONLY_PEM = /^(\xEF\xBB\xBF)?\s*-----BEGIN /;
const OWNER_MAY_RUN = 0o100;

export interface FolderContents {
  readonly files: Map<string, Buffer>;
  readonly executables: Set<string>;
  /** Paths that an author might expect in the package, each with the reason that it is not. */
  readonly leftOut: Map<string, string>;
}

/** Reads what may go into a package. It follows no link, so it never leaves the folder. */
export async function readPackageFolder(root: string): Promise<FolderContents> {
  const contents: FolderContents = { files: new Map(), executables: new Set(), leftOut: new Map() };
  let bytes = 0;

  async function addFile(path: string): Promise<void> {
    checkPath(path);
    const { size, mode } = await stat(join(root, path));
    checkContents(contents.files.size + 1, (bytes += size));
    const data = await readFile(join(root, path));
    const text = data.toString('latin1');
    if (PRIVATE_KEY.test(text)) {
      if (ONLY_PEM.test(text)) return void contents.leftOut.set(path, 'a private key');
      throw new Refusal('PrivateKey', `${path} has a private key in it: move the key out of the folder`);
    }
    contents.files.set(path, data);
    if (mode & OWNER_MAY_RUN) contents.executables.add(path);
  }

  async function addFolder(prefix: string): Promise<void> {
    for (const entry of await readdir(join(root, prefix), { withFileTypes: true })) {
      const path = prefix + entry.name;
      if (entry.name.startsWith('.') || entry.name === 'node_modules' || entry.name.endsWith(EXTENSION)) continue;
      if (entry.isSymbolicLink()) throw new Refusal('Symlink', `${path} is a symbolic link: put a copy in its place`);
      if (entry.name.startsWith(SQLITE_FILE) || existsSync(join(root, path, SQLITE_FILE))) {
        contents.leftOut.set(path, "a gateway's data");
      } else if (entry.isFile() && entry.name.endsWith('.env')) contents.leftOut.set(path, 'it may hold secrets');
      else if (entry.isDirectory()) await addFolder(`${path}/`);
      else if (entry.isFile()) await addFile(path);
      else throw new Refusal('UnsafePath', `${path} is neither a file nor a folder`);
    }
  }

  await addFolder('');
  return contents;
}

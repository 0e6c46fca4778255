import type { KeyObject } from 'node:crypto';
import { readArchive, writeArchive, type Files } from './archive.ts';
import { MANIFEST_FILE, parseManifest, type Manifest } from './manifest.ts';
import { checkDistinct, checkPath } from './paths.ts';
import { Refusal } from './refusal.ts';
import { SIGNATURE_FILE, signFiles, verifyFiles, type Seal } from './signature.ts';

export const EXTENSION = '.spkg';

const CODE = 'code/';

/** A package whose every byte is what `signer` signed. */
export interface Package extends Manifest, Seal {
  /** By path within the author's folder. */
  readonly code: Files;
}

export function buildPackage(manifest: Manifest, code: Files, privateKey: KeyObject): Buffer {
  const files = new Map([...code].map(([path, data]) => [CODE + path, data]));
  // Not canonical JSON: the order of a schema's properties is the author's.
  files.set(MANIFEST_FILE, Buffer.from(`${JSON.stringify(manifest, undefined, 2)}\n`));
  return writeArchive(files.set(SIGNATURE_FILE, signFiles(files, privateKey)));
}

/** Works in memory, and throws nothing but a `Refusal`. */
export async function openPackage(archive: Buffer): Promise<Package> {
  const files = await readArchive(archive);
  const seal = verifyFiles(files);
  const manifestBytes = files.get(MANIFEST_FILE);
  if (!manifestBytes) throw new Refusal('MissingFile', `${MANIFEST_FILE} is not in the archive`);
  const manifest = parseManifest(manifestBytes);

  const code = new Map<string, Buffer>();
  for (const [path, data] of files) {
    if (path.startsWith(CODE)) code.set(path.slice(CODE.length), data);
    else if (path !== MANIFEST_FILE && path !== SIGNATURE_FILE)
      throw new Refusal('AddedFile', `${path} is outside ${CODE}`);
  }
  const sources = new Set(manifest.resources.map(({ file }) => file));
  sources.forEach(checkPath);
  checkDistinct([...sources, ...code.keys()]);
  return { ...manifest, ...seal, code };
}

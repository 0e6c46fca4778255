import { buffer } from 'node:stream/consumers';
import { zipSync } from 'fflate';
import yauzl, { type Entry, type ZipFile } from 'yauzl';
import { messageOf } from '../api/problem.ts';
import { checkDistinct, checkPath } from './paths.ts';
import { Refusal } from './refusal.ts';

export const MAX_ARCHIVE_BYTES = 16 << 20;
const MAX_INFLATED_BYTES = 64 << 20;
const MAX_ENTRIES = 2000;

const FILE_TYPE = 0o170_000;
const SYMLINK = 0o120_000;

/** Contents by path. */
export type Files = ReadonlyMap<string, Buffer>;

export function checkArchiveSize(bytes: number): void {
  if (bytes > MAX_ARCHIVE_BYTES) throw new Refusal('TooLarge', `the archive is over ${MAX_ARCHIVE_BYTES >> 20} MiB`);
}

export function checkContents(entries: number, bytes: number): void {
  if (entries > MAX_ENTRIES) throw new Refusal('TooLarge', `there are over ${MAX_ENTRIES} files`);
  if (bytes > MAX_INFLATED_BYTES) {
    throw new Refusal('TooLarge', `the files come to over ${MAX_INFLATED_BYTES >> 20} MiB when inflated`);
  }
}

/** The same files give the same bytes. Unlike zlib's, this compressor's output does not vary with the processor. */
export function writeArchive(files: Files): Buffer {
  // Zip keeps local time, so the date is made in local time too.
  const mtime = new Date(2000, 0, 1, 12);
  const sorted = [...files].sort(([a], [b]) => (a < b ? -1 : 1));
  return Buffer.from(zipSync(Object.fromEntries(sorted), { mtime, level: 6 }));
}

/** Judges the whole directory before a byte is inflated. */
async function entriesOf(zip: ZipFile): Promise<[string, Entry][]> {
  const entries: [string, Entry][] = [];
  let bytes = 0;
  for await (const entry of zip.eachEntry()) {
    checkContents(zip.entryCount, (bytes += entry.uncompressedSize));
    const path = entry.fileNameRaw.toString();
    checkPath(path.replace(/\/$/, ''));
    if (((entry.externalFileAttributes >>> 16) & FILE_TYPE) === SYMLINK) {
      throw new Refusal('Symlink', `${path} is a symbolic link`);
    }
    if (!path.endsWith('/')) entries.push([path, entry]);
  }
  // Entries that overlap could make one long, empty stream be inflated once for each.
  checkArchiveSize(entries.reduce((sum, [, entry]) => sum + entry.compressedSize, 0));
  checkDistinct(entries.map(([path]) => path));
  return entries;
}

export async function readArchive(bytes: Buffer): Promise<Files> {
  checkArchiveSize(bytes.length);
  const files = new Map<string, Buffer>();
  let reading = 'the zip directory';
  try {
    // `validateEntrySizes` stops an entry as soon as it outgrows the size that it declared.
    const zip = await yauzl.fromBufferPromise(bytes, { decodeStrings: false, validateEntrySizes: true });
    for (const [path, entry] of await entriesOf(zip)) {
      reading = path;
      files.set(path, await buffer(await zip.openReadStreamPromise(entry)));
    }
    return files;
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal('BadArchive', `cannot read ${reading}: ${messageOf(error)}`);
  }
}

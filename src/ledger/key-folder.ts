import { globSync, mkdirSync, readFileSync, renameSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Logger } from 'pino';
import { messageOf } from '../api/problem.ts';
import { generateKeyFiles, type KeyFiles, Keyring } from './keyring.ts';

function keyFolder(dataDir: string): string {
  return join(dataDir, 'signing-keys');
}

/** The keyring in a data folder. It makes the first key, and follows a rotation for as long as the process lives. */
export function openKeyring(dataDir: string, log: Logger): Keyring {
  mkdirSync(keyFolder(dataDir), { recursive: true, mode: 0o700 });
  if (Object.keys(readKeyFiles(dataDir)).length === 0) writeKeyFiles(dataDir, generateKeyFiles());
  const keyring = new Keyring();
  const warn = (error: unknown): void => log.warn({ cause: messageOf(error) }, 'kept the signing keys as they were');
  watch(keyFolder(dataDir), { persistent: false }, () => {
    try {
      keyring.replace(readKeyFiles(dataDir));
    } catch (error) {
      warn(error);
    }
  }).on('error', warn);
  keyring.replace(readKeyFiles(dataDir));
  return keyring;
}

export function readKeyFiles(dataDir: string): KeyFiles {
  const folder = keyFolder(dataDir);
  const names = globSync('*.pem', { cwd: folder });
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
}

/** Writes the files in order, each whole or not at all. */
export function writeKeyFiles(dataDir: string, files: KeyFiles): void {
  for (const [name, pem] of Object.entries(files)) {
    const file = join(keyFolder(dataDir), name);
    writeFileSync(`${file}.new`, pem, { mode: 0o600, flush: true });
    renameSync(`${file}.new`, file);
  }
}

import { generateKeyPairSync } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { fingerprintOf } from '../../market/keys.ts';

export async function keygen(file: string): Promise<void> {
  const publicFile = `${file}.pub`;
  const taken = [file, publicFile].find(existsSync);
  if (taken) throw new Error(`${taken} exists, and a key is never overwritten: choose another name`);
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, privateKey.export({ type: 'pkcs8', format: 'pem' }), { flag: 'wx', mode: 0o600 });
  await writeFile(publicFile, publicKey.export({ type: 'spki', format: 'pem' }), { flag: 'wx' });
  console.log(`Wrote the key ${fingerprintOf(publicKey)}. Keep ${file} secret, and hand out ${publicFile}.`);
}

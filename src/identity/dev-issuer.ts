import { createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { exportJWK, SignJWT } from 'jose';
import { AUDIENCE } from '../api/names.ts';
import { type Issuer, permissionsOf } from './issuer.ts';
import { nameOf } from './subjects.ts';

const NAME = 'urn:skillgate:dev';

/** A link appears whole and never replaces a file, so processes that start together agree on one key. */
async function createKey(path: string): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
  await writeFile(draft, pem, { mode: 0o600, flush: true });
  try {
    await link(draft, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  } finally {
    await rm(draft);
  }
}

async function keyIn(dataDir: string): Promise<KeyObject> {
  const path = join(dataDir, 'dev-issuer.key');
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  if (!existsSync(path)) await createKey(path);
  return createPrivateKey(await readFile(path));
}

/** The issuer of `skillgate dev`. Whoever can read its data folder may issue tokens, with any permission. */
export function devIssuer(dataDir: string): Issuer {
  return {
    name: NAME,
    audience: AUDIENCE,
    load: async () => ({ issuer: NAME, jwks: { keys: [await exportJWK(createPublicKey(await keyIn(dataDir)))] } }),
    callerOf(agent, claims) {
      const id = nameOf({ agent });
      return { id, subjects: [id], permissions: permissionsOf(claims) };
    },
  };
}

export async function issueDevToken(
  dataDir: string,
  agent: string,
  permissions: readonly string[],
  ttlSeconds: number,
): Promise<string> {
  return new SignJWT({ permissions })
    .setProtectedHeader({ alg: 'EdDSA' })
    .setIssuer(NAME)
    .setAudience(AUDIENCE)
    .setSubject(agent)
    .setIssuedAt()
    .setExpirationTime(`${ttlSeconds} seconds`)
    .sign(await keyIn(dataDir));
}

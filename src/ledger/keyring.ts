import { createPrivateKey, createPublicKey, generateKeyPairSync, hash, type KeyObject } from 'node:crypto';
import type { Jwks, PublicJwk } from './receipt.ts';

/** PEM texts by name, as in a Secret or a folder. Names that do not end in `.pem` are ignored. */
export type KeyFiles = Readonly<Record<string, string>>;

export interface Signer {
  readonly jwk: PublicJwk;
  readonly privateKey: KeyObject;
}

interface Key {
  readonly name: string;
  readonly jwk: PublicJwk;
  readonly publicKey: KeyObject;
  readonly privateKey: KeyObject | undefined;
}

/** The keys that receipts are signed with. Of the private ones, that whose name sorts last signs. */
export class Keyring {
  #keys: readonly Key[] = [];
  #signer: Signer | undefined;

  constructor(files: KeyFiles = {}) {
    this.#use(readKeys(files));
  }

  /** Absent until a private key has been given. */
  get signer(): Signer | undefined {
    return this.#signer;
  }

  /** Throws, and keeps the keys that it had, if one is unreadable or none can sign. */
  replace(files: KeyFiles): void {
    const keys = readKeys(files);
    if (!keys.some((key) => key.privateKey)) throw new Error('no *.pem entry holds a private key to sign with');
    this.#use(keys);
  }

  jwks(): Jwks {
    return { keys: this.#keys.map((key) => key.jwk) };
  }

  #use(keys: readonly Key[]): void {
    this.#keys = keys;
    this.#signer = keys.findLast((key): key is Key & Signer => key.privateKey !== undefined);
  }
}

/** One new private key, named after the time. */
export function generateKeyFiles(): KeyFiles {
  const name = `key-${new Date().toISOString().replaceAll(/[-:.]/g, '')}.pem`;
  return { [name]: generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString() };
}

/** A new private key, followed by the public halves of the old ones. */
export function rotateKeyFiles(files: KeyFiles): KeyFiles {
  const retired = readKeys(files).map(({ name, publicKey }): [string, string] => [
    name,
    publicKey.export({ type: 'spki', format: 'pem' }).toString(),
  ]);
  return { ...generateKeyFiles(), ...Object.fromEntries(retired) };
}

/** The key's id is its RFC 7638 thumbprint. */
export function publicJwk(x: string): PublicJwk {
  const members = { crv: 'Ed25519', kty: 'OKP', x } as const;
  return { ...members, kid: hash('sha256', JSON.stringify(members), 'base64url'), alg: 'EdDSA', use: 'sig' };
}

function readKeys(files: KeyFiles): Key[] {
  return Object.entries(files)
    .filter(([name]) => name.endsWith('.pem'))
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, pem]) => readKey(name, pem));
}

function readKey(name: string, pem: string): Key {
  try {
    const privateKey = pem.includes('PRIVATE KEY') ? createPrivateKey(pem) : undefined;
    const publicKey = createPublicKey(privateKey ?? pem);
    if (publicKey.asymmetricKeyType === 'ed25519') {
      return { name, privateKey, publicKey, jwk: publicJwk(String(publicKey.export({ format: 'jwk' }).x)) };
    }
    throw new Error(`its type is ${publicKey.asymmetricKeyType}`);
  } catch (cause) {
    throw new Error(`${name} is not an Ed25519 key in PEM form: make one with openssl genpkey -algorithm ed25519`, {
      cause,
    });
  }
}

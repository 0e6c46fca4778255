import { createPrivateKey, createPublicKey, generateKeyPairSync, hash, hkdfSync, type KeyObject } from 'node:crypto';
import type { Jwks, PublicJwk } from './receipt.ts';

/** The day for which an idempotency key is kept, and an hour for replicas to catch up. */
const SEALS_NEEDED_MS = 25 * 3_600_000;
const DATED_NAME = /key-\d{8}T\d{9}Z\.pem$/;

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
  #secrets: readonly Buffer[] = [];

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

  /** A secret derived from each private key, the signer's first, for sealing what the store must not reveal. */
  secrets(): readonly Buffer[] {
    return this.#secrets;
  }

  #use(keys: readonly Key[]): void {
    this.#keys = keys;
    const signers = keys.filter((key): key is Key & Signer => key.privateKey !== undefined).reverse();
    this.#signer = signers[0];
    this.#secrets = signers.map(({ privateKey }) => {
      const seed = privateKey.export({ type: 'pkcs8', format: 'der' });
      return Buffer.from(hkdfSync('sha256', seed, '', 'skillgate-sealing-v1', 32));
    });
  }
}

/** One new private key, under a name that holds its date and sorts after `previous`. */
export function generateKeyFiles(previous = ''): KeyFiles {
  const dated = datedName(Date.now());
  const names = [dated, previous.replace(DATED_NAME, dated), `${previous.slice(0, -'.pem'.length)}_${dated}`];
  const name = names.find((candidate) => candidate > previous) as string;
  return { [name]: generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }).toString() };
}

/**
 * The files to write for a rotation: a new signer, then the public halves of retired keys. A key stays private for as
 * long after its successor's date as what it sealed may be needed.
 */
export function rotateKeyFiles(files: KeyFiles): KeyFiles {
  const signers = readKeys(files).filter((key) => key.privateKey);
  const settled = datedName(Date.now() - SEALS_NEEDED_MS);
  const retired = signers
    .filter((_, place) => {
      const successor = signers[place + 1];
      return successor && (DATED_NAME.exec(successor.name)?.[0] ?? '') < settled;
    })
    .map(({ name, publicKey }) => [name, publicKey.export({ type: 'spki', format: 'pem' }).toString()] as const);
  const lastName = Object.keys(files).filter(isKeyFile).sort().at(-1);
  return { ...generateKeyFiles(lastName), ...Object.fromEntries(retired) };
}

function datedName(time: number): string {
  return `key-${new Date(time).toISOString().replaceAll(/[-:.]/g, '')}.pem`;
}

function isKeyFile(name: string): boolean {
  return name.endsWith('.pem');
}

/** The key's id is its RFC 7638 thumbprint. */
export function publicJwk(x: string): PublicJwk {
  const members = { crv: 'Ed25519', kty: 'OKP', x } as const;
  return { ...members, kid: hash('sha256', JSON.stringify(members), 'base64url'), alg: 'EdDSA', use: 'sig' };
}

function readKeys(files: KeyFiles): Key[] {
  return Object.entries(files)
    .filter(([name]) => isKeyFile(name))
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

import { hash, type KeyObject } from 'node:crypto';
import { parsePublicKey } from '../contract/request-signature.ts';

const PEM_BLOCK = /-----BEGIN [A-Z ]+-----[^-]*-----END [A-Z ]+-----/g;

/** A short name for a public key: the start of the SHA-256 of its DER form. */
export function fingerprintOf(key: KeyObject): string {
  return hash('sha256', key.export({ type: 'spki', format: 'der' })).slice(0, 32);
}

/** The public keys in a trust file. Text between them is commentary. */
export function trustedKeysIn(text: string, file: string): KeyObject[] {
  const keys = (text.match(PEM_BLOCK) ?? []).map(parsePublicKey);
  if (keys.length > 0 && keys.every((key) => key !== undefined)) return keys;
  throw new Error(`${file} must hold only Ed25519 public keys in PEM form, like the .pub file that keygen writes`);
}

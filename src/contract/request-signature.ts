import { createPublicKey, hash, type KeyObject, randomBytes, sign } from 'node:crypto';

const HEADER = /^t=([1-9]\d{0,11}), ?nonce=([\w-]{16,64}), ?sig=([\w-]{86})$/;

export interface SignableRequest {
  readonly method: string;
  /** With the query string, as it is sent. */
  readonly path: string;
  readonly body: Uint8Array | string;
}

/** The parts of `X-Request-Signature`. */
export interface RequestSignature {
  /** Seconds since the epoch. */
  readonly time: number;
  readonly nonce: string;
  readonly bytes: Buffer;
}

/** What the key signs. HTTP allows no line feed in any part, so two requests never give the same bytes. */
export function signedBytesOf({ method, path, body }: SignableRequest, time: number, nonce: string): Buffer {
  return Buffer.from(
    ['skillgate-request-v1', method.toUpperCase(), path, hash('sha256', body), time, nonce].join('\n'),
  );
}

/** Makes a value for `X-Request-Signature`, good for one request. */
export function signRequest(request: SignableRequest, privateKey: KeyObject): string {
  const time = Math.floor(Date.now() / 1000);
  const nonce = randomBytes(16).toString('base64url');
  const signature = sign(null, signedBytesOf(request, time, nonce), privateKey);
  return `t=${time}, nonce=${nonce}, sig=${signature.toString('base64url')}`;
}

export function parseRequestSignature(header: string): RequestSignature | undefined {
  const [, time, nonce, signature] = HEADER.exec(header) ?? [];
  if (!nonce || !signature) return undefined;
  return { time: Number(time), nonce, bytes: Buffer.from(signature, 'base64url') };
}

/** Reads one of a grant's `publicKeys`. Anything but an Ed25519 public key, a private key included, gives nothing. */
export function parsePublicKey(pem: string): KeyObject | undefined {
  if (pem.includes('PRIVATE KEY')) return undefined;
  try {
    const key = createPublicKey(pem.trim());
    return key.asymmetricKeyType === 'ed25519' ? key : undefined;
  } catch {
    return undefined;
  }
}

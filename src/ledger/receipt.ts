// The rules of docs/receipts.md. This imports only types, so that it runs in a browser; in Node, `Trust` is quicker.
import type { Executed } from '../api/problem.ts';
import type { Outcome, Verdict, Via } from './record.ts';

export const VERSION = 'v1';
/** Precedes a head when it is signed, so that the signature means nothing elsewhere. */
export const SIGNING_CONTEXT = 'skillgate-head-v1\n';
/** How many random bytes precede a blinded payload. */
export const BLINDING_BYTES = 16;

export interface PublicJwk {
  readonly kty: 'OKP';
  readonly crv: 'Ed25519';
  readonly x: string;
  readonly kid: string;
  readonly alg?: string;
  readonly use?: string;
}

export interface Jwks {
  readonly keys: readonly PublicJwk[];
}

/** What is signed for each group of records. */
export interface Head {
  readonly chain: number;
  readonly seq: number;
  readonly time: number;
  readonly size: number;
  readonly root: string;
  /** The digest of the chain's previous head; empty in its first. */
  readonly prev: string;
  readonly key: string;
}

export interface PayloadClaim {
  readonly sha256: string;
  readonly salted?: true;
  /** Random bytes were put before the payload, which the digests and the size include. */
  readonly blinded?: true;
  /** The digest of the redacted copy, if that is what was stored. */
  readonly redacted?: string;
  /** How many bytes were stored. Absent if none were kept. */
  readonly stored?: number;
}

export interface Claims {
  readonly id: string;
  readonly parent?: string;
  readonly startedAt: number;
  readonly durationMs: number;
  readonly skillMs?: number;
  readonly via: Via;
  readonly agent?: string;
  readonly source: string;
  readonly claimedAgent?: string;
  readonly session?: string;
  readonly trace?: string;
  /** Absent when the caller named the exact id. */
  readonly requested?: string;
  readonly skill?: string;
  readonly namespace?: string;
  readonly revision?: string;
  readonly image?: string;
  readonly contract?: string;
  readonly servedBy?: string;
  readonly outcome: Outcome;
  readonly executed: Executed;
  readonly hooks?: readonly Verdict[];
  readonly input?: PayloadClaim;
  readonly output?: PayloadClaim;
  readonly notes?: PayloadClaim;
  /** The gateway announced this write and never reported its end. */
  readonly abandoned?: true;
  /** What the outcome would have been, where the caller got `audit_unavailable` instead. */
  readonly undelivered?: Outcome;
}

type Bytes = Uint8Array<ArrayBuffer>;

/** A checkpoint, which is also how every receipt begins. */
export interface SignedHead {
  readonly head: string;
  readonly signature: string;
}

export interface ParsedReceipt extends SignedHead {
  readonly claims: string;
  readonly index: number;
  readonly proof: readonly string[];
  readonly salt: string | undefined;
}

export interface Evidence {
  readonly input?: Uint8Array;
  readonly output?: Uint8Array;
}

export class ReceiptError extends Error {
  /** `key` means that the signer is not among the keys given: a client may fetch them again. */
  readonly part: 'format' | 'key' | 'signature' | 'claims' | 'input' | 'output';

  constructor(part: ReceiptError['part'], message: string) {
    super(message);
    this.part = part;
  }
}

const STRICT_UTF8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const CHECKPOINT = /^v1\.([\w-]+)\.([\w-]{86})(?:\.|$)/;
/** The last character of a hash or salt must leave its spare bits zero. */
const RECEIPT =
  /^v1\.[\w-]+\.[\w-]+\.([\w-]+)\.(0|[1-9]\d{0,8})\.((?:[\w-]{42}[AEIMQUYcgkosw048]){0,32})(?:\.([\w-]{21}[AQgw]))?$/;

/** Checks a receipt, and any bytes given, against trusted keys. Throws a `ReceiptError` that says which part fails. */
export async function verifyReceipt(
  receipt: string,
  jwks: Jwks,
  evidence: Evidence = {},
): Promise<{ claims: Claims; head: Head }> {
  const parsed = parseReceipt(receipt);
  const head = await verifyHead(parsed, jwks);
  let node = await sha256([0], utf8(parsed.claims));
  for (const { sibling, onLeft } of stepsOf(parsed, head)) {
    node = await (onLeft ? sha256([1], decode(sibling), node) : sha256([1], node, decode(sibling)));
  }
  requireRoot(head, encode(node));
  const claims = JSON.parse(parsed.claims) as Claims;
  for (const { salt = [], bytes, requireDigest } of payloadChecks(parsed, claims, evidence)) {
    requireDigest(encode(await sha256(salt, bytes)));
  }
  return { claims, head };
}

/** Reads the signed head of a checkpoint or a receipt. Nothing is verified. */
export function parseCheckpoint(text: string): SignedHead {
  const [, head, signature] = CHECKPOINT.exec(text) ?? [];
  if (!head || !signature) throw new ReceiptError('format', `this is not a ${VERSION} receipt or checkpoint`);
  return { head: decodeText(head), signature };
}

/** Nothing is verified. */
export function parseReceipt(text: string): ParsedReceipt {
  const [, claims, index, proof = '', salt] = RECEIPT.exec(text) ?? [];
  if (!claims) throw new ReceiptError('format', `this is not a ${VERSION} receipt`);
  const hashes = proof.match(/.{43}/g) ?? [];
  return { ...parseCheckpoint(text), claims: decodeText(claims), index: Number(index), proof: hashes, salt };
}

/** Nothing is verified. */
export function parseHead(text: string): Head {
  try {
    const head = JSON.parse(text) as Head;
    if (typeof head.key === 'string') return head;
  } catch {
    // Reported below, like JSON of the wrong shape.
  }
  throw new ReceiptError('format', 'the head is malformed');
}

/** The way from a record up to the root of an RFC 6962 tree. */
export function stepsOf({ index, proof }: ParsedReceipt, { size }: Head): { sibling: string; onLeft: boolean }[] {
  const sides: boolean[] = [];
  for (let place = index, last = size - 1; last > 0; place >>= 1, last >>= 1) {
    if (place % 2 === 1 || place < last) sides.push(place % 2 === 1);
  }
  if (index >= size || sides.length !== proof.length) {
    throw new ReceiptError('claims', 'the proof does not fit the signed group');
  }
  return proof.map((sibling, level) => ({ sibling, onLeft: sides[level] === true }));
}

export function untrustedKey({ key }: Head): ReceiptError {
  return new ReceiptError('key', `the signing key ${JSON.stringify(key)} is not among the trusted keys`);
}

export function requireSignature(matches: boolean): void {
  if (!matches) throw new ReceiptError('signature', 'the signature does not match the head');
}

export function requireRoot(head: Head, root: string): void {
  if (root !== head.root) throw new ReceiptError('claims', 'the claims are not those that were signed');
}

/** For each payload given: what to hash, and what judges the digest. */
export function* payloadChecks(
  { salt }: ParsedReceipt,
  claims: Claims,
  evidence: Evidence,
): Generator<{ salt?: Bytes; bytes: Uint8Array; requireDigest: (digest: string) => void }> {
  for (const part of ['input', 'output'] as const) {
    const [bytes, claim] = [evidence[part], claims[part]];
    if (!bytes) continue;
    if (!claim) throw new ReceiptError(part, `the record has no ${part}`);
    if (claim.salted && !salt) {
      throw new ReceiptError(part, `the ${part} holds a secret, so only the caller's own receipt can check it`);
    }
    const requireDigest = (digest: string): void => {
      if (digest === claim.sha256) return;
      const hint = claim.blinded ? ': it was withheld from the caller, so only the stored copy can be checked' : '';
      throw new ReceiptError(part, `the ${part} is not the one that was signed${hint}`);
    };
    yield { salt: claim.salted && salt ? decode(salt) : undefined, bytes, requireDigest };
  }
}

async function verifyHead(signed: SignedHead, jwks: Jwks): Promise<Head> {
  const head = parseHead(signed.head);
  const jwk = jwks.keys.find(({ kid, crv }) => kid === head.key && crv === 'Ed25519');
  if (!jwk) throw untrustedKey(head);
  const key = await crypto.subtle.importKey('raw', decode(jwk.x), 'Ed25519', false, ['verify']);
  const message = utf8(SIGNING_CONTEXT + signed.head);
  requireSignature(await crypto.subtle.verify('Ed25519', key, decode(signed.signature), message));
  return head;
}

async function sha256(...parts: ArrayLike<number>[]): Promise<Bytes> {
  const joined = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0));
  let offset = 0;
  for (const part of parts) {
    joined.set(part, offset);
    offset += part.length;
  }
  return new Uint8Array(await crypto.subtle.digest('SHA-256', joined));
}

function utf8(text: string): Bytes {
  return new TextEncoder().encode(text);
}

function encode(bytes: Bytes): string {
  return toUrlSafe(btoa(String.fromCharCode(...bytes)));
}

function toUrlSafe(base64: string): string {
  return base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

/** Refuses spare bits that are set, so that no two texts are the same receipt. */
function decode(text: string): Bytes {
  const binary = text.length % 4 === 1 ? '' : atob(text.replaceAll('-', '+').replaceAll('_', '/'));
  if (toUrlSafe(btoa(binary)) !== text) throw new ReceiptError('format', 'a part is not canonical base64url');
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

function decodeText(text: string): string {
  const bytes = decode(text);
  try {
    return STRICT_UTF8.decode(bytes);
  } catch {
    throw new ReceiptError('format', 'a part is not UTF-8');
  }
}

import { createPublicKey, type KeyObject, verify } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { digestOf, leafOf, nodeOf } from './merkle.ts';
import {
  type Claims,
  type Evidence,
  type Head,
  type Jwks,
  type ParsedReceipt,
  parseHead,
  parseReceipt,
  payloadChecks,
  requireRoot,
  requireSignature,
  SIGNING_CONTEXT,
  type SignedHead,
  stepsOf,
  untrustedKey,
} from './receipt.ts';

/** The verifier for Node. It imports each key once, checks each head once, and spares WebCrypto's round trips. */
export class Trust {
  /** The ids of the keys that have vouched for something. */
  readonly used = new Set<string>();
  readonly #keys: ReadonlyMap<string, KeyObject>;
  readonly #heads = new LRUCache<string, Head>({ max: 256 });

  constructor(jwks: Jwks) {
    const usable = jwks.keys.filter((jwk) => jwk.crv === 'Ed25519');
    this.#keys = new Map(usable.map((jwk) => [jwk.kid, createPublicKey({ key: { ...jwk }, format: 'jwk' })]));
  }

  /** Throws unless a trusted key signed this head. */
  verify(signed: SignedHead): Head {
    const head = parseHead(signed.head);
    const key = this.#keys.get(head.key);
    if (!key) throw untrustedKey(head);
    const signature = Buffer.from(signed.signature, 'base64url');
    const canonical = signature.toString('base64url') === signed.signature;
    requireSignature(canonical && verify(null, Buffer.from(SIGNING_CONTEXT + signed.head), key, signature));
    this.used.add(head.key);
    return head;
  }

  /** Checks a receipt and any bytes given. Throws a `ReceiptError` that says which part fails. */
  check(text: string, evidence: Evidence = {}): { claims: Claims; head: Head } {
    const receipt = parseReceipt(text);
    const head = this.#headOf(receipt);
    const root = stepsOf(receipt, head).reduce(
      (node, { sibling, onLeft }) => (onLeft ? nodeOf(sibling, node) : nodeOf(node, sibling)),
      leafOf(receipt.claims),
    );
    requireRoot(head, root);
    const claims = JSON.parse(receipt.claims) as Claims;
    for (const { salt, bytes, requireDigest } of payloadChecks(receipt, claims, evidence)) {
      requireDigest(digestOf(salt ? Buffer.concat([salt, bytes]) : bytes));
    }
    return { claims, head };
  }

  #headOf(receipt: ParsedReceipt): Head {
    const key = receipt.signature + receipt.head;
    const head = this.#heads.get(key) ?? this.verify(receipt);
    this.#heads.set(key, head);
    return head;
  }
}

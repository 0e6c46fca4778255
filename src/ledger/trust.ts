import { createPublicKey, type KeyObject, verify } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { leafOf, nodeOf } from './merkle.ts';
import { type Head, type Jwks, parseHead, parseReceipt, SIGNING_CONTEXT, type SignedHead, stepsOf } from './receipt.ts';

/** Checks heads without WebCrypto's round trip for each, which a log of millions cannot afford. */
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
    if (!key) throw new Error(`the signing key ${JSON.stringify(head.key)} is not among the trusted keys`);
    const signature = Buffer.from(signed.signature, 'base64url');
    const canonical = signature.toString('base64url') === signed.signature;
    if (!canonical || !verify(null, Buffer.from(SIGNING_CONTEXT + signed.head), key, signature)) {
      throw new Error('the signature does not match the head');
    }
    this.used.add(head.key);
    return head;
  }

  /** Returns the claims that a receipt proves, or throws. */
  claimsOf(text: string): string {
    const receipt = parseReceipt(text);
    const key = receipt.head + receipt.signature;
    const head = this.#heads.get(key) ?? this.verify(receipt);
    this.#heads.set(key, head);
    const root = stepsOf(receipt, head).reduce(
      (node, { sibling, onLeft }) => (onLeft ? nodeOf(sibling, node) : nodeOf(node, sibling)),
      leafOf(receipt.claims),
    );
    if (root !== head.root) throw new Error('the claims are not those that were signed');
    return receipt.claims;
  }
}

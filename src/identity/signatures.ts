import { type KeyObject, verify } from 'node:crypto';
import { Problem } from '../api/problem.ts';
import { parseRequestSignature, type RequestSignature, signedBytesOf } from '../contract/request-signature.ts';
import type { Store } from '../store/store.ts';
import type { SignedRequest } from './caller.ts';
import { type ExpiringRow, ExpiringTable, rowIdOf } from './expiring-table.ts';
import type { Grant } from './grants.ts';

const WINDOW_SECONDS = 300;

/** The keys that one namespace accepts from a caller. */
export interface Demand {
  readonly namespace: string;
  readonly keys: readonly KeyObject[];
}

/** Keys add up within a namespace. Each namespace is satisfied apart, so none can loosen what another demands. */
export function demandsOf(grants: readonly Grant[]): Demand[] {
  const keyed = grants.filter(({ keys }) => keys);
  return Array.from(
    Map.groupBy(keyed, ({ namespace }) => namespace),
    ([namespace, members]) => ({ namespace, keys: members.flatMap(({ keys = [] }) => keys) }),
  );
}

/** What is known of one request's signature, for all the child calls and grants that ask. */
interface Evidence {
  readonly signature: RequestSignature;
  readonly message: Buffer;
  readonly ruledOut: Set<KeyObject>;
  signer?: { readonly key: KeyObject; readonly isFirstUse: Promise<boolean> };
}

interface Tables {
  request_nonces: ExpiringRow;
}

function refusal(reason: string): Problem {
  return new Problem('unauthenticated', `X-Request-Signature ${reason}.`);
}

function examine(request: SignedRequest): Evidence {
  if (request.signature === undefined) throw refusal('is required for this request');
  const signature = parseRequestSignature(request.signature);
  if (!signature) throw refusal('must have the form "t=SECONDS, nonce=NONCE, sig=BASE64URL"');
  if (Math.abs(Date.now() / 1000 - signature.time) > WINDOW_SECONDS) {
    throw refusal(`has a time more than ${WINDOW_SECONDS} seconds from the gateway's clock`);
  }
  return { signature, message: signedBytesOf(request, signature.time, signature.nonce), ruledOut: new Set() };
}

/** Checks `X-Request-Signature`, and accepts each nonce once across all replicas. */
export class Signatures {
  readonly #nonces: ExpiringTable<Tables>;
  readonly #evidence = new WeakMap<SignedRequest, Evidence>();

  constructor(store: Store) {
    this.#nonces = new ExpiringTable<Tables>(store, 'request_nonces');
  }

  /** Rejects with `unauthenticated` unless the request is new, and signed with a key that every demand lists. */
  async require(request: SignedRequest, demands: readonly Demand[]): Promise<void> {
    if (demands.length === 0) throw refusal('is required, but no grant that applies lists publicKeys for this caller');
    const evidence = this.#evidence.get(request) ?? examine(request);
    this.#evidence.set(request, evidence);
    const signer = (evidence.signer ??= this.#findSigner(evidence, demands));
    const unmet = demands.find(({ keys }) => !signer || !keys.some((key) => key.equals(signer.key)));
    // Awaited before any refusal, so that a failure of the store is never left unhandled.
    const isFirstUse = await signer?.isFirstUse;
    if (unmet) throw refusal(`does not match this request under any key that the grants in ${unmet.namespace} list`);
    if (!isFirstUse) throw refusal('has a nonce that was used before: sign each attempt anew');
  }

  #findSigner({ signature, message, ruledOut }: Evidence, demands: readonly Demand[]): Evidence['signer'] {
    for (const key of demands.flatMap(({ keys }) => keys)) {
      if (ruledOut.has(key)) continue;
      if (verify(null, message, key, signature.bytes)) return { key, isFirstUse: this.#claim(key, signature) };
      ruledOut.add(key);
    }
    return undefined;
  }

  /** A nonce belongs to its key, since callers who share a key could otherwise replay each other's requests. */
  async #claim(key: KeyObject, { nonce, time }: RequestSignature): Promise<boolean> {
    const id = rowIdOf(key.export({ format: 'jwk' }).x ?? '', nonce);
    const claimed = await this.#nonces.use((db) =>
      db
        .insertInto('request_nonces')
        // The second window covers a replica whose clock is behind the sweeper's.
        .values({ id, expires_at: (time + 2 * WINDOW_SECONDS) * 1000 })
        .onConflict((conflict) => conflict.doNothing())
        .returning('id')
        .executeTakeFirst(),
    );
    return claimed !== undefined;
  }
}

import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../api/problem.ts';
import { parseJson } from '../contract/json.ts';
import { type Claims, type Evidence, type Jwks, ReceiptError } from '../ledger/receipt.ts';
import { Trust } from '../ledger/trust.ts';
import { SkillgateError } from './errors.ts';
import type { Transport } from './transport.ts';

export interface KeyOptions {
  /** Trust these keys alone: a key set, or a file that holds one. By default the gateway is asked for its keys. */
  readonly jwks?: Jwks | string;
}

const JWKS_PATH = '/.well-known/jwks.json';
/** Bounds how long a withdrawn key is still trusted. */
const KEEP_MS = 600_000;
const FETCH_TIMEOUT_MS = 10_000;
/** In a rotation, the replica that is asked for keys may be a moment behind the one that signed. */
const RELOAD_PAUSES_MS = [0, 100, 400];

export function parseJwks(bytes: Buffer, source: string): Jwks {
  try {
    const jwks = parseJson(bytes) as unknown as Jwks | null;
    if (jwks?.keys?.some((key) => key.crv === 'Ed25519')) return jwks;
    throw new Error('it lists no Ed25519 key');
  } catch (cause) {
    throw new Error(`${source} is not a key set like ${JWKS_PATH}: ${messageOf(cause)}`, { cause });
  }
}

function keySetOf(bytes: Buffer, source: string): Trust {
  try {
    return new Trust(parseJwks(bytes, source));
  } catch (cause) {
    throw new SkillgateError('bad_response', messageOf(cause), { executed: 'no', retryable: false, cause });
  }
}

/** The keys that receipts must be signed with. */
export class TrustedKeys {
  readonly #transport: Transport;
  readonly #pinned: KeyOptions['jwks'];
  #held: { readonly trust: Trust; readonly at: number } | undefined;
  #loading: Promise<Trust> | undefined;

  constructor(transport: Transport, { jwks }: KeyOptions) {
    this.#transport = transport;
    this.#pinned = jwks;
  }

  /** Call this before sending, so that nothing runs whose answer could not be checked. */
  async prepare(): Promise<Trust> {
    return this.#held && performance.now() - this.#held.at < KEEP_MS ? this.#held.trust : this.#reload();
  }

  /** Loads the keys again if the receipt names an unknown one. */
  async verify(receipt: string, evidence: Evidence): Promise<Claims> {
    let trust = this.#held?.trust ?? (await this.#reload());
    const pauses = typeof this.#pinned === 'object' ? [] : [...RELOAD_PAUSES_MS];
    for (;;) {
      try {
        return trust.check(receipt, evidence).claims;
      } catch (error) {
        if (!(error instanceof ReceiptError && error.part === 'key' && pauses.length > 0)) throw error;
      }
      await sleep(pauses.shift());
      trust = await this.#reload();
    }
  }

  #reload(): Promise<Trust> {
    return (this.#loading ??= this.#load()
      .then((trust) => (this.#held = { trust, at: performance.now() }).trust)
      .finally(() => (this.#loading = undefined)));
  }

  async #load(): Promise<Trust> {
    if (typeof this.#pinned === 'object') return new Trust(this.#pinned);
    if (this.#pinned !== undefined) return keySetOf(await readFile(this.#pinned), this.#pinned);
    const signal = AbortSignal.timeout(FETCH_TIMEOUT_MS);
    const { body } = await this.#transport.request(JWKS_PATH, { signal }).catch((cause: unknown) => {
      const code = cause instanceof SkillgateError ? cause.code : 'unreachable';
      const message = signal.aborted ? `no answer from the gateway at ${this.#transport.url}` : messageOf(cause);
      throw new SkillgateError(code, message, { executed: 'no', retryable: code === 'unreachable', cause });
    });
    return keySetOf(body, this.#transport.url + JWKS_PATH);
  }
}

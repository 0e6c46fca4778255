import { createLocalJWKSet, errors, type JWTPayload, jwtVerify, type JWTVerifyGetKey } from 'jose';
import type { Logger } from 'pino';
import { Problem } from '../api/problem.ts';
import type { Issuer } from './issuer.ts';

/** Asymmetric only: with a shared-secret algorithm, a public key would be enough to sign. */
const ALGORITHMS = 'RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA Ed25519'.split(' ');
const CLOCK_SKEW_SECONDS = 30;

const FRESH_MS = 5 * 60_000;
/** How long keys outlive an issuer that is down. */
const USABLE_MS = 24 * 3_600_000;
const UNKNOWN_KEY_COOLDOWN_MS = 10_000;
const RETRY_MS = 1000;
const IDLE_RETRY_MS = 5000;
const LOAD_TIMEOUT_MS = 5000;

interface Keys {
  readonly issuer: string;
  readonly find: JWTVerifyGetKey;
  readonly loadedAt: number;
}

/** Checks one issuer's tokens, and keeps its keys through rotations and outages. */
export class Verifier {
  readonly issuer: Issuer;
  readonly #log: Logger;
  #keys: Keys | undefined;
  #loading: Promise<void> | undefined;
  #failedAt: number | undefined;
  #missedAt = -Infinity;
  #timer: NodeJS.Timeout | undefined;

  constructor(issuer: Issuer, log: Logger) {
    this.issuer = issuer;
    this.#log = log;
    this.#reload();
  }

  /** Resolves to nothing if `iss` is another issuer's name. Throws jose's errors for a bad token. */
  async verify(token: string, iss: string): Promise<JWTPayload | undefined> {
    const keys = await this.#currentKeys();
    if (keys.issuer !== iss) return undefined;
    try {
      return await this.#verifyWith(keys, token);
    } catch (error) {
      if (!(error instanceof errors.JWKSNoMatchingKey)) throw error;
      if (Date.now() - this.#missedAt >= UNKNOWN_KEY_COOLDOWN_MS) {
        this.#missedAt = Date.now();
        this.#reload();
      }
      await this.#loading;
      return this.#verifyWith(this.#keys ?? keys, token);
    }
  }

  async #verifyWith({ issuer, find }: Keys, token: string): Promise<JWTPayload> {
    const { payload } = await jwtVerify(token, find, {
      issuer,
      audience: this.issuer.audience,
      algorithms: ALGORITHMS,
      requiredClaims: ['exp', 'sub'],
      clockTolerance: CLOCK_SKEW_SECONDS,
    });
    return payload;
  }

  get #age(): number {
    return Date.now() - (this.#keys?.loadedAt ?? -Infinity);
  }

  async #currentKeys(): Promise<Keys> {
    if (this.#age >= FRESH_MS) {
      if (Date.now() - (this.#failedAt ?? -Infinity) >= RETRY_MS) this.#reload();
      // Once an issuer is known to be down, callers do not wait for each further attempt.
      if (this.#failedAt === undefined || this.#age >= USABLE_MS) await this.#loading;
    }
    if (this.#keys && this.#age < USABLE_MS) return this.#keys;
    throw new Problem('unauthenticated', "The token cannot be checked, because its issuer's keys cannot be loaded.", {
      retryable: true,
      retryAfterSeconds: RETRY_MS / 1000,
    });
  }

  #reload(): void {
    this.#loading ??= this.#load().finally(() => {
      this.#loading = undefined;
      // Keys are kept fresh without callers too, so that an outage finds them in hand.
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#reload(), this.#failedAt === undefined ? FRESH_MS : IDLE_RETRY_MS).unref();
    });
  }

  async #load(): Promise<void> {
    try {
      const { issuer, jwks } = await this.issuer.load(AbortSignal.timeout(LOAD_TIMEOUT_MS));
      this.#keys = { issuer, find: createLocalJWKSet(jwks), loadedAt: Date.now() };
      this.#failedAt = undefined;
    } catch (error) {
      if (this.#failedAt === undefined) {
        this.#log.warn({ err: error, issuer: this.issuer.name ?? 'cluster' }, "cannot load an issuer's keys");
      }
      this.#failedAt = Date.now();
    }
  }
}

import { decodeJwt, errors } from 'jose';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { Problem } from '../api/problem.ts';
import type { Authenticator, Caller } from './caller.ts';
import type { Issuer } from './issuer.ts';
import { Verifier } from './verifier.ts';

const BEARER = /^Bearer +([\w-]+\.[\w-]+\.[\w-]+)$/i;
const MAX_SUBJECT_LENGTH = 512;
const MAX_CACHED_TOKENS = 10_000;
const MAX_CACHED_BYTES = 16 * 2 ** 20;
/** A long-lived token must stop working once its issuer withdraws the key. */
const RECHECK_MS = 5 * 60_000;

interface Identity {
  readonly caller: Caller;
  readonly expiresAt: number;
}

interface Verified {
  readonly header: string;
  readonly caller: Caller;
  readonly until: number;
}

/** A signature's end spreads as well as the whole header, which costs far more to hash than to compare. */
function slotOf(header: string): string {
  return header.slice(-12);
}

function refusal(reason: string): Problem {
  return new Problem('unauthenticated', `The token is refused: ${reason}.`);
}

/** jose's errors carry claims and quote header values, so only their kind is passed on. */
function explain(error: unknown, audience?: string): Problem {
  if (error instanceof Problem) return error;
  if (error instanceof errors.JWTExpired) return refusal('it has expired');
  if (error instanceof errors.JWTClaimValidationFailed) {
    if (error.claim === 'aud') return refusal(`its audience must be "${audience}"`);
    return refusal(`its "${error.claim}" claim is ${error.reason === 'missing' ? 'missing' : 'not valid'}`);
  }
  if (error instanceof errors.JOSEAlgNotAllowed) return refusal('its algorithm is not allowed');
  if (error instanceof errors.JWKSNoMatchingKey) return refusal('its issuer does not publish the key that signed it');
  if (error instanceof errors.JWKSMultipleMatchingKeys) return refusal('it must name its key in "kid"');
  if (error instanceof errors.JWSSignatureVerificationFailed) return refusal('its signature does not match');
  return refusal('it is not a JWT that can be verified');
}

async function identifyWith(verifier: Verifier, token: string, iss: string): Promise<Identity | undefined> {
  const claims = await verifier.verify(token, iss);
  if (!claims) return undefined;
  const { sub, exp = 0 } = claims;
  // The allowance for clock skew is meant for tokens that are too new.
  if (exp * 1000 <= Date.now()) throw refusal('it has expired');
  if (typeof sub !== 'string' || sub === '' || sub.length > MAX_SUBJECT_LENGTH || !sub.isWellFormed()) {
    throw refusal(`its "sub" claim must be text of 1 to ${MAX_SUBJECT_LENGTH} characters`);
  }
  return { caller: verifier.issuer.callerOf(sub, claims), expiresAt: exp * 1000 };
}

/** Several issuers can share a name: two clusters often do, and one provider can serve two audiences. */
async function identify(verifiers: readonly Verifier[], token: string): Promise<Identity> {
  const { iss = '' } = decodeJwt(token);
  const named = verifiers.filter(({ issuer }) => issuer.name === iss);
  const unnamed = verifiers.filter(({ issuer }) => issuer.name === undefined);
  let first: Problem | undefined;
  for (const verifier of [...named, ...unnamed]) {
    try {
      const identity = await identifyWith(verifier, token, iss);
      if (identity) return identity;
    } catch (error) {
      first ??= explain(error, verifier.issuer.audience);
    }
  }
  throw first ?? refusal('this gateway does not trust its issuer');
}

export function createAuthenticator(issuers: readonly Issuer[], log: Logger): Authenticator {
  const verifiers = issuers.map((issuer) => new Verifier(issuer, log));
  const cache = new LRUCache<string, Verified>({
    max: MAX_CACHED_TOKENS,
    maxSize: MAX_CACHED_BYTES,
    sizeCalculation: ({ header }) => header.length,
  });

  function recall(header: string): Verified | undefined {
    const verified = cache.get(slotOf(header));
    return verified?.header === header ? verified : undefined;
  }

  async function verify(header: string, token: string): Promise<Caller> {
    const identity = await identify(verifiers, token).catch((error: unknown) => Promise.reject(explain(error)));
    const { caller } = recall(header) ?? identity;
    cache.set(slotOf(header), { header, caller, until: Math.min(identity.expiresAt, Date.now() + RECHECK_MS) });
    return caller;
  }

  return {
    authenticate(header = '') {
      const verified = recall(header);
      if (verified && Date.now() < verified.until) return verified.caller;
      const token = BEARER.exec(header)?.[1];
      if (!token) throw new Problem('unauthenticated', 'Send a signed JWT as "Authorization: Bearer TOKEN".');
      return verify(header, token);
    },
  };
}

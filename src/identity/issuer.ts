import type { JSONWebKeySet, JWTPayload } from 'jose';
import { AUDIENCE } from '../api/names.ts';
import { Problem } from '../api/problem.ts';
import type { Caller } from './caller.ts';
import { nameOf } from './subjects.ts';

interface IssuerKeys {
  /** The `iss` of its tokens. */
  readonly issuer: string;
  readonly jwks: JSONWebKeySet;
}

/** A source of tokens that the gateway believes. */
export interface Issuer {
  /** The `iss` of its tokens, if that is known before its keys are loaded. */
  readonly name?: string;
  readonly audience: string;
  load(signal: AbortSignal): Promise<IssuerKeys>;
  /** Reads the claims of a verified token. */
  callerOf(subject: string, claims: JWTPayload): Caller;
}

const SERVICE_ACCOUNT = /^system:serviceaccount:([^:]+):([^:]+)$/;

/** The cluster's own issuer, and the only one whose tokens stand for ServiceAccounts. */
export function clusterIssuer(load: Issuer['load']): Issuer {
  return {
    audience: AUDIENCE,
    load,
    callerOf(subject) {
      const [, namespace, name] = SERVICE_ACCOUNT.exec(subject) ?? [];
      if (!namespace || !name) throw new Problem('unauthenticated', "The token's subject is not a ServiceAccount.");
      const id = nameOf({ serviceAccount: { namespace, name } });
      return { id, subjects: [id] };
    },
  };
}

/** Issuers write a claim with one value as a string, and with several as a list. */
export function stringsOf(claim: unknown): string[] {
  return [claim].flat().filter((value) => typeof value === 'string');
}

export function permissionsOf(claims: JWTPayload): ReadonlySet<string> {
  return new Set([...stringsOf(claims.permissions), ...stringsOf(claims.scope).flatMap((scope) => scope.split(' '))]);
}

import type { Json } from '../api/json.ts';

/** A verified identity. The same token gives the same object for as long as it is valid, so it can key a cache. */
export interface Caller {
  /** Unique across issuers, and printable ASCII so that it fits a header. Audit records show it as the agent. */
  readonly id: string;
  /** Every name under which a grant can mention this caller. */
  readonly subjects: readonly string[];
  /** The token's own permissions, present only if its issuer is marked `trustPermissions`. */
  readonly permissions?: ReadonlySet<string>;
}

export interface Authenticator {
  /** Answers at once for a header that it has verified before. Throws the problem `unauthenticated`. */
  authenticate(authorization: string | undefined): Caller | Promise<Caller>;
}

/** A skill as grants see it. The same object is passed until the skill changes, so it can key a cache. */
export interface Guarded {
  readonly id: string;
  readonly namespace: string;
  readonly requiredPermissions: readonly string[];
}

/** What `X-Request-Signature` covers, beside its own time and nonce. One object for each HTTP request. */
export interface SignedRequest {
  readonly method: string;
  /** With the query string. */
  readonly path: string;
  readonly body: Buffer;
  readonly signature: string | undefined;
}

export interface Attempt {
  readonly request: SignedRequest;
  readonly session: string | undefined;
  /** Validated, with its defaults filled in. */
  readonly input: Json;
  readonly cost: number;
}

/** Money taken from budgets for one call. */
export interface Charge {
  /** Gives it back, for a call that did not run. */
  refund(): Promise<void>;
}

/** A caller's right to call one skill, before the input is known. */
export interface Permit {
  /**
   * Applies what depends on the call: `when`, the signature, rate limits, then budgets. Needs no promise when the store
   * is not involved. Throws `forbidden`, `unauthenticated`, `rate_limited`, `budget_exceeded` or `audit_unavailable`.
   */
  admit(attempt: Attempt): Promise<Charge | undefined> | undefined;
}

/** Decides who may do what, from the grants in the live registry. */
export interface Authorizer {
  /** Throws `forbidden`, naming what is missing. */
  permit(caller: Caller, skill: Guarded): Permit;
  /** The same decision, for lists. */
  allows(caller: Caller, skill: Guarded): boolean;
  /** Whether skills of `namespace` may make child calls to `skill`. */
  allowsReference(namespace: string, skill: Guarded): boolean;
  /** Where the caller holds a permission such as `audit:read`: id patterns, each in one namespace or in all. */
  scopesOf(caller: Caller, permission: string): readonly Scope[];
  /**
   * Checks the signature of a request that calls no skill. Throws `unauthenticated` if the whole gateway demands one
   * that is lacking, and resolves to the namespaces whose own grants do: their records must stay hidden.
   */
  admitRead(caller: Caller, request: SignedRequest): Promise<readonly string[]>;
}

export interface Scope {
  readonly namespace?: string;
  /** Matched against a whole id with `matchesPattern`. */
  readonly patterns: readonly string[];
}

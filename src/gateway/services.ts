import type { Request } from 'express';
import type { Logger } from 'pino';
import { HEADERS } from '../api/names.ts';
import type { Authenticator, Authorizer, Caller } from '../identity/caller.ts';
import type { Limits } from '../invoke/limits.ts';
import type { Catalog } from '../invoke/catalog.ts';
import type { Pipeline } from '../invoke/pipeline.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Store } from '../store/store.ts';

/** What the faces of the gateway are built on. */
export interface Services {
  readonly catalog: Catalog;
  readonly pipeline: Pipeline;
  readonly authenticator: Authenticator;
  readonly authorizer: Authorizer;
  readonly ledger: Ledger;
  readonly store: Store;
  readonly limits: Limits;
  readonly log: Logger;
  /** Where callers reach the gateway, if an administrator has said. */
  readonly publicUrl?: string;
  /** The OIDC issuers whose tokens are accepted. */
  readonly issuers: readonly string[];
  /** Whether packages are hosted under `/market`. */
  readonly market: boolean;
  ready(): boolean;
}

export interface Reader {
  readonly caller: Caller;
  /** Namespaces that demand a signature which this request lacks. */
  readonly hidden: readonly string[];
}

/** Identifies the sender of a request that calls no skill. */
export async function readerOf(
  { authenticator, authorizer }: Services,
  request: Request,
  body: Buffer = Buffer.alloc(0),
): Promise<Reader> {
  const caller = await authenticator.authenticate(request.headers.authorization);
  const signed = { method: request.method, path: request.originalUrl, body, signature: request.get(HEADERS.signature) };
  return { caller, hidden: await authorizer.admitRead(caller, signed) };
}

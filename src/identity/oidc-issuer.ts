import type { JSONWebKeySet } from 'jose';
import { z } from 'zod';
import { isLoopback } from '../api/loopback.ts';
import { AUDIENCE } from '../api/names.ts';
import { type Issuer, permissionsOf, stringsOf } from './issuer.ts';
import { nameOf } from './subjects.ts';

/** Whoever can change a key set in transit can be any caller. */
function isSecure(address: string): boolean {
  const url = URL.parse(address);
  return url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url.hostname));
}

const secureUrl = z.string().refine(isSecure, 'must be an https URL');

const configSchema = z
  .strictObject({
    issuer: z.string().min(1).max(2048),
    audience: z.string().min(1).default(AUDIENCE),
    jwksUri: secureUrl.optional(),
    groupsClaim: z.string().min(1).default('groups'),
    trustPermissions: z.boolean().default(false),
  })
  .refine(({ issuer, jwksUri }) => jwksUri !== undefined || isSecure(issuer), {
    path: ['issuer'],
    message: 'must be an https URL, unless jwksUri is set',
  });

function check<Value>(schema: z.ZodType<Value>, value: unknown, what: string): Value {
  const result = schema.safeParse(value);
  if (!result.success) throw new Error(`${what} is not valid:\n${z.prettifyError(result.error)}`);
  return result.data;
}

async function fetchJson(url: string, signal: AbortSignal): Promise<unknown> {
  const response = await fetch(url, { signal, redirect: 'error' });
  if (response.ok) return response.json();
  await response.body?.cancel();
  throw new Error(`${url} answered ${response.status}`);
}

async function discoverJwksUri(issuer: string, signal: AbortSignal): Promise<string> {
  const url = `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
  const schema = z.object({ issuer: z.literal(issuer), jwks_uri: secureUrl });
  return check(schema, await fetchJson(url, signal), url).jwks_uri;
}

/** Any OpenID Connect provider. Throws an error that names each fault in `config`. */
export function oidcIssuer(config: unknown): Issuer {
  const { issuer, audience, jwksUri, groupsClaim, trustPermissions } = check(configSchema, config, 'The issuer');
  return {
    name: issuer,
    audience,
    async load(signal) {
      const jwks = await fetchJson(jwksUri ?? (await discoverJwksUri(issuer, signal)), signal);
      return { issuer, jwks: jwks as JSONWebKeySet };
    },
    callerOf(subject, claims) {
      const id = nameOf({ issuer, subject });
      const groups = stringsOf(claims[groupsClaim]).map((group) => nameOf({ issuer, group }));
      return { id, subjects: [id, ...groups], permissions: trustPermissions ? permissionsOf(claims) : undefined };
    },
  };
}

import type { JSONWebKeySet } from 'jose';
import { messageOf } from '../../api/problem.ts';
import { parseJson } from '../../contract/json.ts';
import { clusterIssuer, type Issuer } from '../../identity/issuer.ts';
import { oidcIssuer } from '../../identity/oidc-issuer.ts';
import type { KubeClient } from '../../kube/client.ts';

/** Asks the API server itself: the `jwks_uri` that it advertises is often out of a pod's reach. */
export function serviceAccountIssuer(kube: KubeClient): Issuer {
  return clusterIssuer(async (signal) => {
    const client = kube.until(signal);
    const [{ issuer }, jwks] = await Promise.all([
      client.request<{ issuer: string }>({ method: 'GET', path: '/.well-known/openid-configuration' }),
      client.request<JSONWebKeySet>({ method: 'GET', path: '/openid/v1/jwks' }),
    ]);
    return { issuer, jwks };
  });
}

export function issuerFromFlag(json: string): Issuer {
  try {
    return oidcIssuer(parseJson(json));
  } catch (cause) {
    throw new Error(`--issuer ${json}: ${messageOf(cause)}`, { cause });
  }
}

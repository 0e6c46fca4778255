import type { IncomingMessage } from 'node:http';
import { Router } from 'express';
import { isLoopback } from '../../api/loopback.ts';
import { addressOf } from '../address.ts';
import { CHALLENGE } from '../http.ts';
import type { Services } from '../services.ts';

const METADATA_PATH = '/.well-known/oauth-protected-resource';

/** `Host` is no evidence here: under DNS rebinding it agrees with a hostile page's origin. */
export function allowsOrigin({ publicUrl }: Services, origin: string | undefined): boolean {
  if (origin === undefined) return true;
  const url = URL.parse(origin);
  return url !== null && (isLoopback(url.hostname) || url.origin === URL.parse(publicUrl ?? '')?.origin);
}

export function challengeOf(services: Services, request: IncomingMessage): string {
  return `${CHALLENGE}, resource_metadata=${JSON.stringify(`${addressOf(services, request)}${METADATA_PATH}/mcp`)}`;
}

/** RFC 9728: tells a client where to get a token. */
export function resourceMetadataRoutes(services: Services): Router {
  return Router().get([METADATA_PATH, `${METADATA_PATH}/mcp`], (request, response) => {
    response.json({
      resource: addressOf(services, request) + request.path.slice(METADATA_PATH.length),
      resource_name: 'Skillgate',
      authorization_servers: services.issuers.length > 0 ? services.issuers : undefined,
      bearer_methods_supported: ['header'],
    });
  });
}

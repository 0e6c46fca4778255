import type { RequestListener } from 'node:http';
import express from 'express';
import { notFound, problemHandler } from './http.ts';
import { invocationRoutes } from './invocations.ts';
import { marketRoutes } from './market.ts';
import { resourceMetadataRoutes } from './mcp/authorization.ts';
import { isMcp, McpEndpoint } from './mcp/endpoint.ts';
import { noticeRoutes } from './notices.ts';
import { openApiRoutes } from './openapi/routes.ts';
import { portalRoutes } from './portal.ts';
import { invokedBy, invokeOverRest } from './rest.ts';
import type { Services } from './services.ts';
import { skillRoutes } from './skills.ts';
import { statsRoutes } from './stats.ts';

/** The port that agents and people use. */
export function createGateway(services: Services): RequestListener {
  const { pipeline, ledger, limits, log } = services;
  const mcp = new McpEndpoint(services);
  const app = express()
    .disable('x-powered-by')
    .disable('etag')
    .get('/healthz', (_request, response) => response.json({ status: 'ok' }))
    .get('/readyz', (_request, response) => {
      const ready = services.ready();
      response.status(ready ? 200 : 503).json({ status: ready ? 'ok' : 'starting' });
    })
    .get('/.well-known/jwks.json', (_request, response) => response.json(ledger.jwks()))
    .use(skillRoutes(services), statsRoutes(services), invocationRoutes(services), noticeRoutes(services))
    .use(openApiRoutes(services), resourceMetadataRoutes(services))
    .use(marketRoutes(services), portalRoutes(services))
    .use(notFound, problemHandler(log));

  // Calls bypass express, whose router would cost more than the whole pipeline.
  return (request, response) => {
    const reference = invokedBy(request);
    if (reference !== undefined) void invokeOverRest(pipeline, reference, response, limits.maxInputBytes);
    else if (isMcp(request)) void mcp.serve(request, response);
    else app(request, response);
  };
}

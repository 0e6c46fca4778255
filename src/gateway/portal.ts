import { join } from 'node:path';
import compression from 'compression';
import express, { Router } from 'express';
import { Problem } from '../api/problem.ts';
import type { Services } from './services.ts';

/** The same folder whether this module runs from `src` or from `dist`. */
const BUILT = join(import.meta.dirname, '../../dist/portal');

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

/** Static files that hold no data. Their links are relative to `/docs`, so an ingress may add a path prefix. */
export function portalRoutes({ log }: Services): Router {
  return Router({ strict: true })
    .get('/', (_request, response) => response.redirect('docs'))
    .get('/docs/', (_request, response) => response.redirect('../docs'))
    .use('/docs', compression(), (_request, response, next) => {
      response.set({ 'content-security-policy': POLICY, 'x-content-type-options': 'nosniff' });
      next();
    })
    .get('/docs', (_request, response, next) => {
      response.sendFile('index.html', { root: BUILT }, (error) => {
        if (!error || response.headersSent) return;
        log.warn({ err: error }, 'cannot serve the portal');
        next(new Problem('not_found', 'the portal is not built: run npm run build'));
      });
    })
    .use('/docs', express.static(BUILT, { index: false, redirect: false }));
}

import { hash, timingSafeEqual } from 'node:crypto';
import express, { type Express } from 'express';
import type { Logger } from 'pino';
import { z } from 'zod';
import { MAX_TIMEOUT_MS } from '../api/contract-fields.ts';
import { Problem } from '../api/problem.ts';
import type { Control } from '../invoke/control.ts';
import { CATCH_UP_MS, CONTROL_PATHS } from '../registry/control.ts';
import { checked, notFound, problemHandler } from './http.ts';

const loadedRequest = z.object({ entries: z.record(z.string(), z.string()) });
const proveRequest = z.object({ key: z.string(), revision: z.string() });
const measureRequest = proveRequest.extend({ timeoutMs: z.int().min(1).max(MAX_TIMEOUT_MS) });
const signalsRequest = z.object({ after: z.int().optional(), waitMs: z.int().min(0).max(CATCH_UP_MS) });

function sameText(a: string, b: string): boolean {
  return timingSafeEqual(hash('sha256', a, 'buffer'), hash('sha256', b, 'buffer'));
}

/** The port on which the controller, and nobody else, talks to this replica. */
export function createInternalApp(control: Control, token: () => string | undefined, log: Logger): Express {
  return express()
    .disable('x-powered-by')
    .use((request, _response, next) => {
      const expected = token();
      if (expected && sameText(request.headers.authorization ?? '', `Bearer ${expected}`)) return next();
      throw new Problem('unauthenticated', 'this port is for the controller');
    })
    .use(express.json({ limit: '8mb', type: () => true }))
    .post(CONTROL_PATHS.loaded, async (request, response) => {
      response.json(await control.loaded(checked(loadedRequest, request.body)));
    })
    .post(CONTROL_PATHS.prove, async (request, response) => {
      response.json(await control.prove(checked(proveRequest, request.body)));
    })
    .post(CONTROL_PATHS.measure, async (request, response) => {
      response.json(await control.measure(checked(measureRequest, request.body)));
    })
    .post(CONTROL_PATHS.signals, async (request, response) => {
      response.json(await control.signals(checked(signalsRequest, request.body)));
    })
    .use(notFound, problemHandler(log));
}

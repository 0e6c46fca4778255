import { Router } from 'express';
import type { Services } from './services.ts';

export function statsRoutes(_services: Services): Router {
  return Router();
}

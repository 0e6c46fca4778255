import { Router } from 'express';
import type { Services } from './services.ts';

export function portalRoutes(_services: Services): Router {
  return Router();
}

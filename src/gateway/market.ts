import { Router } from 'express';
import type { Services } from './services.ts';

export function marketRoutes(_services: Services): Router {
  return Router();
}

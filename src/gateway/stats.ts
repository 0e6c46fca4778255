import { Router } from 'express';
import { matchesPattern } from '../api/id.ts';
import { Problem } from '../api/problem.ts';
import { Resolver } from '../invoke/resolver.ts';
import { measureSkill } from '../ledger/stats.ts';
import { readerOf, type Services } from './services.ts';

export function statsRoutes(services: Services): Router {
  const { catalog, authorizer, store } = services;
  const resolver = new Resolver(catalog, authorizer);
  return Router().get('/skills/:id/stats', async (request, response) => {
    const { caller, hidden } = await readerOf(services, request);
    const skill = resolver.find(request.params.id, caller);
    const { id, namespace } = skill;
    const audits = authorizer
      .scopesOf(caller, 'audit:read')
      .filter((scope) => (scope.namespace ?? namespace) === namespace)
      .some(({ patterns }) => patterns.some((pattern) => matchesPattern(pattern, id)));
    if (!audits) authorizer.permit(caller, skill);
    if (hidden.includes(namespace)) {
      throw new Problem('forbidden', `the records of ${id} are shown only to signed requests`);
    }
    response.json(await measureSkill(store, id, namespace));
  });
}

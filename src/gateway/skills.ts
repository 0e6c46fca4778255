import { Router } from 'express';
import { z } from 'zod';
import { Problem } from '../api/problem.ts';
import type { LiveSkill } from '../invoke/live-skill.ts';
import { Resolver } from '../invoke/resolver.ts';
import { checked } from './http.ts';
import { readerOf, type Services } from './services.ts';

const MAX_QUERY_LENGTH = 2000;

const listQuery = z.strictObject({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  cursor: z.string().optional(),
  q: z.string().trim().max(MAX_QUERY_LENGTH).optional(),
});

const rankQuery = z.object({ cursor: z.coerce.number().int().min(0).default(0) });

function summaryOf({ id, namespace, entry, settings, contract, reach }: LiveSkill): object {
  const { description, displayName, owner, knownLimits, state, requiredPermissions, costEstimate } = settings;
  const { inputSchema, outputSchema, timeoutMs } = contract;
  const about = {
    id,
    kind: entry.kind,
    namespace,
    name: entry.name,
    displayName,
    description,
    owner,
    knownLimits,
    state,
  };
  return { ...about, effects: reach.effects, timeoutMs, requiredPermissions, costEstimate, inputSchema, outputSchema };
}

/** All that a caller may know of a skill: its contract, and nothing of where or how it runs. */
export function detailOf(skill: LiveSkill): object {
  const { name, image, target } = skill.revision;
  const steps = target.type === 'chain' ? target.steps : undefined;
  const { dependencies, retry, maxConcurrency } = skill.settings;
  const ready = skill.entry.serving !== undefined;
  return {
    ...skill.contract,
    ...summaryOf(skill),
    dependencies,
    retry,
    maxConcurrency,
    steps,
    revision: name,
    image,
    ready,
  };
}

export function skillRoutes(services: Services): Router {
  const { catalog, authorizer } = services;
  const resolver = new Resolver(catalog, authorizer);
  return Router()
    .get('/skills', async (request, response) => {
      const { caller } = await readerOf(services, request);
      const { limit, cursor = '', q } = checked(listQuery, request.query);
      // A list goes on after an id, so that edits skip nothing. A ranking can only go on after a count.
      const skipped = q ? checked(rankQuery, request.query).cursor : 0;
      const found = q ? catalog.search(q) : catalog.callable.values().filter(({ id }) => id > cursor);
      const page = found
        .filter((skill) => authorizer.allows(caller, skill))
        .drop(skipped)
        .take(limit + 1)
        .toArray();
      const next = q ? String(skipped + limit) : page[limit - 1]?.id;
      response.json({ skills: page.slice(0, limit).map(summaryOf), cursor: page[limit] && next });
    })
    .get('/skills/:id', async (request, response) => {
      const { caller } = await readerOf(services, request);
      const skill = resolver.find(request.params.id, caller);
      authorizer.permit(caller, skill);
      response.json(detailOf(skill));
    })
    .all('/skills/:id/invoke', (_request, response) => {
      response.set('allow', 'POST');
      throw new Problem('method_not_allowed', 'call a skill with POST');
    });
}

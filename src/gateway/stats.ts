import { Router } from 'express';
import { LRUCache } from 'lru-cache';
import type { SkillStats } from '../api/stats.ts';
import { Problem } from '../api/problem.ts';
import type { LiveSkill } from '../invoke/live-skill.ts';
import { Resolver } from '../invoke/resolver.ts';
import { audits } from '../ledger/filter.ts';
import { measureSkill } from '../ledger/stats.ts';
import { readerOf, type Services } from './services.ts';

/** From this many calls on, figures cost real work and one more call hardly moves them, so they are reused. */
const MANY_CALLS = 100;
const REUSE_MS = 10_000;

export function statsRoutes(services: Services): Router {
  const { catalog, authorizer, store } = services;
  const resolver = new Resolver(catalog, authorizer);
  const recent = new LRUCache<LiveSkill, SkillStats>({ max: 1000, ttl: REUSE_MS });
  let previous: Promise<unknown> = Promise.resolve();

  async function measure(skill: LiveSkill): Promise<SkillStats> {
    const stats = await measureSkill(store, skill.id, skill.namespace);
    if (stats.calls >= MANY_CALLS) recent.set(skill, stats);
    return stats;
  }

  /** One at a time: a page that asks for many skills at once must not crowd out calls. */
  function measureInTurn(skill: LiveSkill): Promise<SkillStats> {
    const stats = previous.then(() => recent.get(skill) ?? measure(skill));
    previous = Promise.allSettled([stats]);
    return stats;
  }

  return Router().get('/skills/:id/stats', async (request, response) => {
    const { caller, hidden } = await readerOf(services, request);
    const skill = resolver.find(request.params.id, caller);
    const { id, namespace } = skill;
    const scopes = authorizer.scopesOf(caller, 'audit:read');
    if (!audits({ scopes }, { namespace, skill: id })) authorizer.permit(caller, skill);
    if (hidden.includes(namespace)) {
      throw new Problem('forbidden', `the records of ${id} are shown only to signed requests`);
    }
    response.json(recent.get(skill) ?? (await measureInTurn(skill)));
  });
}

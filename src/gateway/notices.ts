import { Router, type Request } from 'express';
import type { LiveSkill } from '../invoke/live-skill.ts';
import { audits } from '../ledger/filter.ts';
import { viewOf } from './invocations.ts';
import type { Services } from './services.ts';

function placeOf({ id, namespace, entry, revision }: LiveSkill): object {
  return { skill: id, namespace, resource: entry.name, servingRevision: revision.name };
}

/** Rollouts and repairs speak of other callers' failures, so they are for a skill's auditors. */
export function noticeRoutes(services: Services): Router {
  const audited = async (request: Request): Promise<LiveSkill[]> => {
    const view = await viewOf(services, request);
    return services.catalog.callable
      .filter(({ entry }) => entry.rollout ?? entry.repairs)
      .filter(({ id, namespace }) => !view.hidden?.includes(namespace) && audits(view, { namespace, skill: id }));
  };
  return Router()
    .get('/rollouts', async (request, response) => {
      const skills = (await audited(request)).filter(({ entry }) => entry.rollout);
      response.json({ rollouts: skills.map((skill) => ({ ...placeOf(skill), ...skill.entry.rollout })) });
    })
    .get('/repairs', async (request, response) => {
      const of = (skill: LiveSkill): object[] =>
        skill.entry.repairs?.map((each) => ({ ...placeOf(skill), ...each })) ?? [];
      response.json({ repairs: (await audited(request)).flatMap(of) });
    });
}

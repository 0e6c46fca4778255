import { Router } from 'express';
import { z } from 'zod';
import { VERSION } from '../../api/names.ts';
import type { LiveSkill } from '../../invoke/live-skill.ts';
import { addressOf } from '../address.ts';
import { checked } from '../http.ts';
import { matcherOf } from '../mcp/view.ts';
import { sendPieces, separated } from '../pieces.ts';
import { readerOf, type Services } from '../services.ts';
import { COMPONENTS, PROBLEM_SCHEMA } from './components.ts';
import { fragmentsOf, membersOf, type Fragments, type Version } from './operation.ts';

const documentQuery = z.strictObject({
  version: z.enum(['3.0', '3.1']).default('3.1'),
  skills: z.union([z.string(), z.array(z.string())]).default([]),
});

const RELEASES = { '3.0': '3.0.3', '3.1': '3.1.0' };
const INFO = { title: 'Skillgate', version: VERSION, description: 'The skills that your token may call.' };

function* documentOf(version: Version, url: string, skills: Iterable<Fragments>): Generator<Buffer> {
  const head = { openapi: RELEASES[version], info: INFO, servers: [{ url }], security: [{ token: [] }] };
  const schemas = [membersOf({ Problem: PROBLEM_SCHEMA })];
  function* paths(): Generator<Buffer> {
    for (const fragments of skills) {
      schemas.push(fragments.schemas);
      yield fragments.path;
    }
  }
  yield Buffer.from(`{${membersOf(head).toString()},"paths":{`);
  yield* separated(paths());
  yield Buffer.from(`},"components":{${membersOf(COMPONENTS).toString()},"schemas":{`);
  yield* separated(schemas);
  yield Buffer.from('}}}');
}

export function openApiRoutes(services: Services): Router {
  const { catalog, authorizer } = services;
  const kept = { '3.0': new WeakMap<LiveSkill, Fragments>(), '3.1': new WeakMap<LiveSkill, Fragments>() };
  const recall = (skill: LiveSkill, version: Version): Fragments => {
    const fragments = kept[version].get(skill) ?? fragmentsOf(skill, version);
    kept[version].set(skill, fragments);
    return fragments;
  };
  return Router().get('/openapi.json', async (request, response) => {
    const { caller } = await readerOf(services, request);
    const { version, skills } = checked(documentQuery, request.query);
    const covers = matcherOf([skills].flat());
    const offered = catalog.callable.values().filter((skill) => covers(skill.id) && authorizer.allows(caller, skill));
    const fragments = offered.map((skill) => recall(skill, version));
    await sendPieces(response, documentOf(version, addressOf(services, request), fragments));
  });
}

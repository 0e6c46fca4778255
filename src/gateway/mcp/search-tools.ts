import { z } from 'zod';
import { Problem } from '../../api/problem.ts';
import { jsonBytes } from '../../invoke/input.ts';
import { Resolver } from '../../invoke/resolver.ts';
import { checked } from '../http.ts';
import type { Services } from '../services.ts';
import { detailOf } from '../skills.ts';
import type { Exchange } from './exchange.ts';
import { descriptionOf, type Tools } from './tools.ts';

export const FIND_SKILLS = 'find_skills';
export const DESCRIBE_SKILL = 'describe_skill';
export const CALL_SKILL = 'call_skill';

const id = z.string().min(1).max(256).describe(`An id from ${FIND_SKILLS}.`);
const findArguments = z.strictObject({
  query: z.string().min(1).max(1000).describe('The task, in a few words.'),
  limit: z.int().min(1).max(50).default(5).describe('How many skills to return.'),
});
const describeArguments = z.strictObject({ id });
const callArguments = z.strictObject({
  id,
  input: z.unknown().optional().describe("A JSON value that meets the skill's inputSchema, usually an object."),
});

function define(name: string, description: string, schema: z.ZodType, readOnlyHint: boolean): Buffer {
  const inputSchema = z.toJSONSchema(schema, { io: 'input' });
  return jsonBytes({ name, description, inputSchema, annotations: { readOnlyHint } });
}

/** The tools of `?mode=search`, which keep a large catalog out of a model's context. */
export const SEARCH_TOOLS: readonly Buffer[] = [
  define(
    FIND_SKILLS,
    'Finds the skills that suit a task, best first, each with its input schema.',
    findArguments,
    true,
  ),
  define(DESCRIBE_SKILL, "Gives one skill's whole contract: schemas, examples and limits.", describeArguments, true),
  define(CALL_SKILL, 'Calls a skill, and returns its verified output.', callArguments, false),
];

export function findSkills({ catalog }: Services, tools: Tools, { caller, view }: Exchange, input: unknown): object {
  const { query, limit } = checked(findArguments, input);
  const found = tools.listed(catalog.search(query), caller, view).take(limit);
  const skills = found.map((skill) => ({
    id: skill.id,
    description: descriptionOf(skill),
    effects: skill.reach.effects,
    inputSchema: skill.contract.inputSchema,
  }));
  return { skills: skills.toArray() };
}

export function describeSkill({ catalog, authorizer }: Services, { caller, view }: Exchange, input: unknown): object {
  const { id } = checked(describeArguments, input);
  const skill = new Resolver(catalog, authorizer).find(id, caller);
  if (!view.covers(skill.id)) throw new Problem('skill_not_found', `this endpoint does not offer ${id}`);
  authorizer.permit(caller, skill);
  return detailOf(skill);
}

import { hash } from 'node:crypto';
import { familyOf, majorOf } from '../api/id.ts';
import type { Revision } from '../registry/entry.ts';
import type { Call } from './call.ts';
import type { LiveSkill } from './live-skill.ts';

/** Whether a reference would still mean this resource if the candidate were serving. A pinned version never moves. */
function alsoMeans(reference: string, { contract: { id } }: Revision): boolean {
  return !reference.includes(':') || [id, majorOf(id), familyOf(id)].includes(reference);
}

/** A session keeps its place from 0 to 99, so as the weight grows sessions move one way only. */
function placeOf(session: string, agent: string | undefined, candidate: Revision): number {
  return hash('sha256', JSON.stringify([candidate.name, agent, session]), 'buffer').readUInt32BE() % 100;
}

/** The candidate of a rollout, if this call falls in its share. */
export function canaryFor({ requested, tree }: Call, serving: LiveSkill): Revision | undefined {
  const { rollout, candidate } = serving.entry;
  if (!rollout || candidate?.name !== rollout.revision || tree.example) return undefined;
  if (!alsoMeans(requested, candidate)) return undefined;
  const { session } = tree.options;
  if (session !== undefined) return placeOf(session, tree.agent, candidate) < rollout.weight ? candidate : undefined;

  // Counted rather than drawn, so that the share is never exceeded, however few the calls.
  serving.canaryCredit += rollout.weight;
  if (serving.canaryCredit < 100) return undefined;
  serving.canaryCredit -= 100;
  return candidate;
}

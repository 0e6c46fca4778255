import { contractFields } from '../api/contract-fields.ts';
import { parseId } from '../api/id.ts';
import { isJsonObject, type Json, type JsonObject } from '../api/json.ts';
import { ANNOTATIONS } from '../api/names.ts';
import { proposalSchema, type Patch, type Proposal } from '../api/repair.ts';
import type { Callable } from '../api/resources.ts';
import { canonicalJson } from '../contract/canonical.ts';
import type { Predecessor } from './evidence.ts';
import { mebibytesOf, memoryLimitOf } from './memory.ts';

/** How many times the memory or the pods one repair may ask for. */
const MAX_GROWTH = 4;

/** What a rollback puts back. The id stays, since callers may have pinned it. */
export const RESTORED_FIELDS = ['container', 'sandbox', 'endpoint', 'podTemplate', 'steps', 'output', 'examples'];

/** What two revisions must share for the one's workload to serve under the other's contract. */
const PROMISES = Object.keys(contractFields).filter((field) => !['id', 'timeoutMs', 'examples'].includes(field));

/** The failing revision, as a proposal is judged against it. */
export interface Subject {
  readonly resource: Callable;
  readonly timeoutMs: number;
  readonly predecessor?: Predecessor;
}

export function maintenanceSkillOf({ metadata }: Callable): string | undefined {
  const id = metadata.annotations?.[ANNOTATIONS.maintenanceSkill];
  return id !== undefined && parseId(id) ? id : undefined;
}

function differences(a: Callable, b: Callable, fields: readonly string[]): string[] {
  const textOf = ({ spec }: Callable, field: string): string => canonicalJson([(spec as JsonObject)[field] ?? null]);
  return fields.filter((field) => textOf(a, field) !== textOf(b, field));
}

function rollbackObjection(revision: string, { resource, predecessor }: Subject): string | undefined {
  if (predecessor?.name !== revision) return `${revision} is not an earlier revision that this skill served`;
  const changed = differences(resource, predecessor.resource, PROMISES);
  if (changed.length > 0) return `${revision} was held to another contract (${changed.join(', ')})`;
  const workload = RESTORED_FIELDS.filter((field) => field !== 'examples');
  return differences(resource, predecessor.resource, workload).length > 0
    ? undefined
    : `${revision} ran the same workload`;
}

function patchObjection(patch: Patch, { resource, timeoutMs }: Subject): string | undefined {
  if (Object.keys(patch).length === 0) return 'the patch is empty';
  if (patch.timeoutMs !== undefined && patch.timeoutMs <= timeoutMs) return 'timeoutMs may only grow';
  const spec = resource.kind === 'Skill' ? resource.spec : undefined;
  const amounts: [field: string, wanted: number | undefined, present: number | undefined][] = [
    ['replicas', patch.replicas, spec?.endpoint ? undefined : spec?.replicas],
    ['sandbox.memoryMb', patch.sandbox?.memoryMb, spec?.sandbox?.memoryMb],
    [
      'container.resources.limits.memory',
      patch.container && mebibytesOf(patch.container.resources.limits.memory),
      memoryLimitOf(resource),
    ],
  ];
  for (const [field, wanted, present = NaN] of amounts) {
    if (wanted === undefined) continue;
    if (Number.isNaN(present)) return `the skill has no ${field} to raise`;
    if (!(wanted > present && wanted <= Math.max(present, 1) * MAX_GROWTH))
      return `${field} may only grow, and at most ${MAX_GROWTH} times`;
  }
  return undefined;
}

/** Why a proposal may not be applied. It is asked of every one, whoever made it, and again before it is applied. */
export function objectionTo(proposal: unknown, subject: Subject): string | undefined {
  const { data, error } = proposalSchema.safeParse(proposal);
  if (!data) return `it is not a change that a repair may make (${error.issues[0]?.message})`;
  if (data.patch) return patchObjection(data.patch, subject);
  if (data.rollback) return rollbackObjection(data.rollback, subject);
  return data.call === maintenanceSkillOf(subject.resource)
    ? undefined
    : `the skill's annotation ${ANNOTATIONS.maintenanceSkill} does not name ${data.call}`;
}

function settingsIn(value: Json, path: readonly string[]): string[] {
  return isJsonObject(value)
    ? Object.entries(value).flatMap(([field, inner]) => settingsIn(inner, [...path, field]))
    : [`${path.join('.')} to ${typeof value === 'string' ? value : canonicalJson(value)}`];
}

export function summaryOf({ patch, rollback, call }: Proposal): string {
  if (patch) return `Set ${settingsIn(patch as JsonObject, []).join(' and ')}`;
  return rollback ? `Roll back to ${rollback}` : `Call ${call}`;
}

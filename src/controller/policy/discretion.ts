import { expandPattern, matchesPattern } from '../../api/id.ts';
import type { Fault, SkillChain } from '../../api/resources.ts';
import { frontOf, type SkillEntry } from '../../registry/entry.ts';
import type { Surroundings } from './gate.ts';

function isLent(skill: SkillEntry, borrower: string, around: Surroundings): boolean {
  const { id } = frontOf(skill).contract;
  return Iterator.from(around.grants()).some(
    ({ namespace, spec }) =>
      [skill.namespace, around.config.namespace].includes(namespace) &&
      spec.subjects.some((subject) => subject.namespace === borrower) &&
      spec.skills.flatMap(expandPattern).some((pattern) => matchesPattern(pattern, id)),
  );
}

/** A clash names fields of a step's contract, which another namespace may not have agreed to show. */
export function discreetly({ metadata, spec }: SkillChain, clashes: Fault[], around: Surroundings): Fault[] {
  if (clashes.length === 0) return clashes;
  const closed = spec.steps.findIndex((step) => {
    const skill = around.resolve(step.skill, metadata.namespace);
    return skill && skill.namespace !== metadata.namespace && !isLent(skill, metadata.namespace, around);
  });
  if (closed < 0) return clashes;
  const message = `the steps do not fit, and this one's contract is not shown: ask its namespace for a SkillGrant to namespace ${metadata.namespace}`;
  return [{ path: ['spec', 'steps', closed, 'skill'], reason: 'InvalidChain', message }];
}

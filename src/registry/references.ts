import type { ChainStep } from '../api/chain.ts';
import type { Callable } from '../api/resources.ts';
import type { Contract, Revision } from './entry.ts';

export interface Reference {
  readonly reference: string;
  readonly path: readonly (string | number)[];
}

type Caller = Pick<Contract, 'verificationHooks' | 'fallback' | 'routes' | 'actions'>;

function at(reference: string | undefined, ...path: (string | number)[]): Reference[] {
  return reference === undefined ? [] : [{ reference, path: ['spec', ...path] }];
}

function calls(contract: Caller, steps: readonly ChainStep[]): Reference[] {
  return [
    ...steps.flatMap((step, index) => at(step.skill, 'steps', index, 'skill')),
    ...contract.verificationHooks.flatMap((hook, index) => at(hook.skill, 'verificationHooks', index, 'skill')),
    ...(contract.routes ?? []).flatMap((route, index) => at(route.skill, 'routes', index, 'skill')),
    ...at(contract.fallback?.skill, 'fallback', 'skill'),
    ...Object.entries(contract.actions ?? {}).flatMap(([action, skill]) => at(skill, 'actions', action)),
  ];
}

/** Every skill that a resource names. */
export function referencesOf(resource: Callable): Reference[] {
  return [
    ...calls(resource.spec, resource.kind === 'SkillChain' ? resource.spec.steps : []),
    ...(resource.spec.dependencies ?? []).flatMap((skill, index) => at(skill, 'dependencies', index)),
  ];
}

/** Whether the reference at `path` must be published first. Two skills may fall back on each other, so those need not. */
export function isPrerequisite({ path }: Pick<Reference, 'path'>): boolean {
  return path[1] !== 'fallback';
}

/** Every skill that a call to the revision can lead to directly. */
export function calleesOf({ contract, target }: Revision): string[] {
  return calls(contract, target.type === 'chain' ? target.steps : []).map(({ reference }) => reference);
}

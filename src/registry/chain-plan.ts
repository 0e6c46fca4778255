import type { SkillChain } from '../api/resources.ts';
import { rejectUnknownFields } from '../contract/schema-node.ts';
import { placementsOf, type Placement } from './chain-fit.ts';
import { ANY, shapeOf, type Shape } from './chain-shapes.ts';
import { compileRevision, type CompiledChain, type CompiledStep } from './compile.ts';
import { frontOf, type SkillEntry } from './entry.ts';
import { revisionOf } from './revision.ts';

/** Finds a skill as a resource in `namespace` would. */
export type Resolve = (reference: string, namespace: string) => SkillEntry | undefined;

/** A step beside the contract of the skill that it calls. */
export interface PlannedStep extends CompiledStep {
  readonly index: number;
  readonly entry: SkillEntry | undefined;
  readonly placements: readonly Placement[];
  readonly output: Shape;
  readonly isSkippable: boolean;
}

export interface ChainPlan {
  readonly steps: readonly PlannedStep[];
  readonly named: ReadonlyMap<string | undefined, PlannedStep>;
  /** The values of the output template, if there is one. */
  outputInto(shape: Shape): Placement[] | undefined;
}

/** The chain must have been admitted. */
export function planOf(chain: SkillChain, resolve: Resolve): ChainPlan {
  const { spec, metadata } = chain;
  const compiled = compileRevision(revisionOf(chain)).chain as CompiledChain;
  const steps = compiled.steps.map((step, index): PlannedStep => {
    const entry = resolve(step.spec.skill, metadata.namespace);
    const contract = entry && frontOf(entry).contract;
    const input = contract ? shapeOf(contract.inputSchema) : ANY;
    return {
      ...step,
      index,
      entry,
      placements: placementsOf(step.spec.input ?? {}, step.input, {
        shape: contract?.unknownFields === 'reject' ? rejectUnknownFields(input) : input,
        taker: step.spec.skill,
        isRequired: true,
      }),
      output: contract ? shapeOf(contract.outputSchema) : ANY,
      isSkippable: step.when !== undefined || step.spec.onFailure === 'continue',
    };
  });
  return {
    steps,
    named: new Map(steps.toReversed().map((step) => [step.spec.outputAs, step])),
    outputInto: (shape) =>
      compiled.output &&
      placementsOf(spec.output ?? null, compiled.output, { shape, taker: 'outputSchema', isRequired: true }),
  };
}

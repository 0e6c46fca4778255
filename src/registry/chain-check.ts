import { formatPath } from '../api/located.ts';
import type { Fault, SkillChain } from '../api/resources.ts';
import { CONTEXT_KEY } from '../contract/context.ts';
import type { TemplateReference } from '../contract/template.ts';
import { follow, literalMisfits, shapeMisfits, type Placement } from './chain-fit.ts';
import { planOf, type ChainPlan, type PlannedStep, type Resolve } from './chain-plan.ts';
import { ANY, declares, forbidsFurtherFields, shapeOf, type Shape } from './chain-shapes.ts';
import { frontOf, keyOf, type Contract, type SkillEntry } from './entry.ts';
import { specFault } from './fault.ts';
import { calleesOf } from './references.ts';
import { revisionOf } from './revision.ts';

interface Scope {
  readonly plan: ChainPlan;
  readonly contract: Contract;
  readonly input: Shape;
  /** The step whose input is being checked. The chain's output has none. */
  readonly reader?: PlannedStep;
}

const invalid = (path: Fault['path'], message: string): Fault => specFault(path, 'InvalidChain', message);

/** The references that lead from `reference` back to the chain, if any do. */
function cycleThrough(chain: SkillChain, reference: string, resolve: Resolve): string[] | undefined {
  const { name, namespace } = chain.metadata;
  const own = keyOf({ kind: chain.kind, name, namespace });
  const seen = new Set<SkillEntry>();
  const queue = [{ route: [reference], next: reference, from: namespace }];
  for (const { route, next, from } of queue) {
    const entry = resolve(next, from);
    // A chain that is not published yet resolves to nothing, but will then be found by these.
    const isOwn = entry
      ? keyOf(entry) === own
      : `${chain.spec.id}.`.startsWith(`${next}.`) || (next === name && from === namespace);
    if (isOwn) return route;
    if (!entry || seen.has(entry)) continue;
    seen.add(entry);
    for (const callee of calleesOf(frontOf(entry)))
      queue.push({ route: [...route, callee], next: callee, from: entry.namespace });
  }
  return undefined;
}

/** A step may rely on a skippable one if its `when` tests that output, or is the very condition that runs it. */
function mayBeAbsent(source: PlannedStep, reader: PlannedStep | undefined): boolean {
  if (!source.isSkippable || reader?.when?.roots.has(source.spec.outputAs ?? '')) return false;
  return source.spec.onFailure === 'continue' || source.spec.when !== reader?.spec.when;
}

function inputShape({ contract, input }: Scope, { path: [key] }: TemplateReference): Shape {
  const isExtra = key === CONTEXT_KEY || (contract.unknownFields === 'allow' && !forbidsFurtherFields(input));
  return isExtra && key !== undefined && !declares(input, String(key)) ? ANY : input;
}

function referenceMisfits(reference: TemplateReference, { slot }: Placement, scope: Scope): string[] {
  const { plan, reader } = scope;
  const { root, path, whole } = reference;
  const source = root === 'input' ? undefined : plan.named.get(root);
  if (source && reader && source.index >= reader.index)
    return [`${root} is the output of this or a later step; move that step up`];
  const shape = follow(source?.output ?? inputShape(scope, reference), reference);
  if (typeof shape === 'string')
    return [source || path.length === 0 ? shape : `${shape} (or name an earlier step's outputAs)`];
  if (source && (slot.isRequired || !whole) && mayBeAbsent(source, reader)) {
    const remedy = reader
      ? `give this step a when that tests ${root}`
      : 'use it only as the whole value of an optional field';
    return [`${formatPath([root, ...path])} is needed here, but its step may be skipped; ${remedy}`];
  }
  return whole ? shapeMisfits(shape, [root, ...path], slot) : [];
}

function templateFaults(placements: readonly Placement[], path: Fault['path'], scope: Scope): Fault[] {
  return placements.flatMap((placement) =>
    [
      ...(placement.references[0]?.whole ? [] : literalMisfits(placement)),
      ...placement.references.flatMap((reference) => referenceMisfits(reference, placement, scope)),
    ].map((message) => invalid([...path, ...placement.at], message)),
  );
}

function* stepFaults(step: PlannedStep, scope: Scope): Generator<Fault> {
  const { outputAs } = step.spec;
  const path = ['steps', step.index];
  if (outputAs === 'input')
    yield invalid([...path, 'outputAs'], "input names the chain's own input; choose another name");
  else if (outputAs !== undefined && scope.plan.named.get(outputAs) !== step) {
    yield invalid([...path, 'outputAs'], `an earlier step is also named ${outputAs}; rename one`);
  }
  for (const root of step.when?.roots ?? []) {
    if (root !== 'input' && (scope.plan.named.get(root)?.index ?? -1) >= step.index) {
      yield invalid([...path, 'when'], `${root} is the output of this or a later step; move that step up`);
    }
  }
  yield* templateFaults(step.placements, [...path, 'input'], { ...scope, reader: step });
}

function outputFaults(scope: Scope): Fault[] {
  const shape = shapeOf(scope.contract.outputSchema);
  const placements = scope.plan.outputInto(shape);
  if (placements) return templateFaults(placements, ['output'], scope);
  return scope.plan.steps.slice(-1).flatMap((last) => {
    if (last.isSkippable)
      return [invalid(['steps', last.index], 'the last step may be skipped, so the chain needs an output template')];
    const misfits = shapeMisfits(last.output, ['output'], { shape, taker: 'outputSchema', isRequired: true });
    return misfits.map((misfit) => invalid(['outputSchema'], `the last step's ${misfit}`));
  });
}

/**
 * What is wrong with an admitted chain, given the skills that it calls. A skill that does not resolve is a
 * `DependencyMissing` fault, and nothing is assumed of its contract.
 */
export function checkChain(chain: SkillChain, resolve: Resolve): Fault[] {
  const { contract } = revisionOf(chain);
  const scope = { plan: planOf(chain, resolve), contract, input: shapeOf(contract.inputSchema) };
  const faults = scope.plan.steps.flatMap((step) => {
    const { skill } = step.spec;
    const path = ['steps', step.index, 'skill'];
    const cycle = cycleThrough(chain, skill, resolve);
    if (cycle) return [invalid(path, `leads back to this chain: ${[chain.spec.id, ...cycle].join(' -> ')}`)];
    const absent = step.entry
      ? []
      : [specFault(path, 'DependencyMissing', `${skill} is not published; apply it, or correct the reference`)];
    return [...absent, ...stepFaults(step, scope)];
  });
  return [...faults, ...outputFaults(scope)];
}

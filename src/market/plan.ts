import { parseId } from '../api/id.ts';
import type { Release } from '../api/market.ts';
import { addressOf, ownerOf, releaseIn, stamped, type Placed } from './installed.ts';
import { labelOf } from './manifest.ts';
import type { Package } from './package.ts';
import { Refusal } from './refusal.ts';

/** What installing one package does. */
export interface Step {
  readonly package: Package;
  readonly replaces: Release | undefined;
  readonly writes: readonly { readonly file: string; readonly resource: Placed; readonly before: Placed | undefined }[];
  /** Resources that only the replaced version had. */
  readonly removals: readonly Placed[];
}

/** Refuses a name or an id that something outside the plan holds, or that two of its resources want. */
function checkClaims(steps: readonly Step[], present: readonly Placed[]): void {
  const replaced = new Set(steps.map((step) => step.package.name));
  const holders = new Map<string, string>();
  const idClaim = ({ spec }: Placed): string => {
    const id = parseId(spec.id as string);
    return `${id?.family}:v${id?.version.join('.')}`;
  };

  for (const resource of present) {
    const owner = ownerOf(resource);
    const holder = owner ? `the package ${owner}` : `${addressOf(resource)}, which is from no package`;
    holders.set(addressOf(resource), holder);
    if (!owner || !replaced.has(owner)) holders.set(idClaim(resource), holder);
  }
  for (const step of steps) {
    for (const { before } of step.writes) if (before) holders.delete(addressOf(before));
    for (const claim of step.writes.flatMap(({ resource }) => [addressOf(resource), idClaim(resource)])) {
      const holder = holders.get(claim);
      if (holder) throw new Refusal('ResourceConflict', `${labelOf(step.package)} has ${claim}, but so has ${holder}`);
      holders.set(claim, labelOf(step.package));
    }
  }
}

function isInPlace({ package: { digest }, writes, removals }: Step): boolean {
  return removals.length === 0 && writes.every(({ before }) => before && releaseIn(before)?.digest === digest);
}

/** The steps that put `packages` in a namespace that now holds `present`. A package that is in place needs none. */
export function planSteps(packages: readonly Package[], present: readonly Placed[], namespace: string): Step[] {
  const byOwner = Map.groupBy(present, ownerOf);
  const steps = packages.map((opened): Step => {
    const own = byOwner.get(opened.name) ?? [];
    const left = new Map(own.map((resource) => [addressOf(resource), resource]));
    const writes = opened.resources.map(({ file, resource }) => {
      const before = left.get(addressOf(resource));
      left.delete(addressOf(resource));
      return { file, resource: stamped(resource, opened, namespace), before };
    });
    return { package: opened, replaces: own[0] && releaseIn(own[0]), writes, removals: [...left.values()] };
  });
  checkClaims(steps, present);
  return steps.filter((step) => !isInPlace(step));
}

import { majorOf } from '../../api/id.ts';
import type { JsonObject } from '../../api/json.ts';
import { loadManifests, type FileCache, type Loaded, type LocatedFault, type Manifests } from '../../api/manifests.ts';
import { paced } from '../../api/paced.ts';
import { localFamily } from '../../api/plain.ts';
import type { Fault, SkillChain } from '../../api/resources.ts';
import { admit } from '../../registry/admission.ts';
import { checkChain } from '../../registry/chain-check.ts';
import { inferChainContract } from '../../registry/chain-infer.ts';
import { frontOf, keyOf } from '../../registry/entry.ts';
import { specFault } from '../../registry/fault.ts';
import { referencesOf } from '../../registry/references.ts';
import { Registry } from '../../registry/registry.ts';
import { duplicateFinder } from './duplicates.ts';
import { verdictOf } from './verdict.ts';

export interface Workspace extends Manifests {
  readonly warnings: LocatedFault[];
}

type LoadedChain = Loaded & { readonly resource: SkillChain };

const isChain = (loaded: Loaded): loaded is LoadedChain => loaded.resource.kind === 'SkillChain';

/** A plain chain may call a capability by its bare name, which a manifest must spell as an id. */
function withIds(loaded: LoadedChain, registry: Registry): LoadedChain {
  const { resource, written } = loaded;
  const steps = resource.spec.steps.map((step) => {
    const entry = registry.resolve(step.skill, resource.metadata.namespace)
      ? undefined
      : registry.resolve(localFamily(step.skill));
    return entry ? { ...step, skill: majorOf(frontOf(entry).contract.id) } : step;
  });
  const spec = written.spec as JsonObject;
  const writtenSteps = (spec.steps as JsonObject[]).map((step, index) => ({
    ...step,
    skill: steps[index]?.skill ?? null,
  }));
  return {
    ...loaded,
    resource: { ...resource, spec: { ...resource.spec, steps } },
    written: { ...written, spec: { ...spec, steps: writtenSteps } },
  };
}

/** Fills in the schemas that a plain chain leaves out. */
function complete(plain: LoadedChain, registry: Registry): { loaded: Loaded; faults: Fault[] } {
  const loaded = withIds(plain, registry);
  const { resource, written } = loaded;
  const absent = resource.spec.steps.flatMap(({ skill }, index) => {
    const message = `${skill} is not among the valid files, and the chain's contract is inferred from it; load them together`;
    return registry.resolve(skill, resource.metadata.namespace)
      ? []
      : [specFault(['steps', index, 'skill'], 'DependencyMissing', message)];
  });
  const faults = absent.length > 0 ? absent : admit(resource);
  if (faults.length > 0) return { loaded, faults };
  const inferred = inferChainContract(resource, (reference, namespace) => registry.resolve(reference, namespace));
  const spec = written.spec as JsonObject;
  const { inputSchema = inferred.inputSchema, outputSchema = inferred.outputSchema } = spec as Partial<typeof inferred>;
  const whole = { ...resource, spec: { ...resource.spec, inputSchema, outputSchema } };
  return {
    loaded: { ...loaded, resource: whole, written: { ...written, spec: { ...spec, inputSchema, outputSchema } } },
    faults: [],
  };
}

function missingCallees({ resource }: Loaded, registry: Registry): Fault[] {
  if (resource.kind === 'SkillGrant') return [];
  return referencesOf(resource)
    .filter(({ reference }) => !registry.resolve(reference, resource.metadata.namespace))
    .map(({ reference, path }) => ({
      path,
      reason: 'DependencyMissing',
      message: `${reference} is not among the valid files`,
    }));
}

/**
 * Loads files and judges them as a cluster would. Only resources without a fault are returned. Given the same `cache`
 * again, it parses and compiles only the files that have changed.
 */
export async function loadWorkspace(paths: readonly string[], cache?: FileCache): Promise<Workspace> {
  const { resources, faults, secrets } = await loadManifests(paths, cache);
  const registry = new Registry();
  const clashesOf = duplicateFinder();
  const good = new Set<Loaded>();

  function judge(loaded: Loaded, earlier: readonly Fault[] = []): void {
    const { faults: own, entry } = earlier.length > 0 ? { faults: earlier, entry: undefined } : verdictOf(loaded);
    const found = own.length > 0 ? own : clashesOf(loaded);
    faults.push(...found.map(loaded.locate));
    if (found.length > 0) return;
    good.add(loaded);
    if (entry) registry.put(entry);
  }

  await paced(
    resources.filter(({ format }) => format !== 'chain'),
    judge,
  );

  // One plain chain may call another, so each waits for those that it calls.
  const waiting = new Set(resources.filter(isChain).filter(({ format }) => format === 'chain'));
  for (let before = Infinity; waiting.size > 0;) {
    const isLastRound = waiting.size === before;
    before = waiting.size;
    for (const plain of waiting) {
      const { loaded, faults: own } = complete(plain, registry);
      if (own[0]?.reason === 'DependencyMissing' && !isLastRound) continue;
      waiting.delete(plain);
      judge(loaded, own);
    }
  }

  // A skill that is not among the files may be in the cluster, so its absence only warns.
  const checked = [...good].filter(isChain).map((loaded) => {
    const found = checkChain(loaded.resource, (reference, namespace) => registry.resolve(reference, namespace));
    return { loaded, found: found.filter(({ reason }) => reason !== 'DependencyMissing') };
  });
  for (const { loaded, found } of checked.filter((chain) => chain.found.length > 0)) {
    faults.push(...found.map(loaded.locate));
    good.delete(loaded);
    registry.remove(keyOf({ kind: 'SkillChain', ...loaded.resource.metadata }));
  }

  const warnings: LocatedFault[] = [];
  await paced(good, (loaded) => {
    warnings.push(...verdictOf(loaded).warnings, ...missingCallees(loaded, registry).map(loaded.locate));
  });
  return { resources: [...good], faults, warnings, secrets };
}

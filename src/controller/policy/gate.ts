import { compareVersions, majorOf } from '../../api/id.ts';
import { ANNOTATIONS } from '../../api/names.ts';
import { allowsBreaking, type Fault } from '../../api/resources.ts';
import { breakingChanges } from '../../contract/compatibility.ts';
import { checkChain } from '../../registry/chain-check.ts';
import { keyOf, type Contract, type GrantEntry, type SkillEntry } from '../../registry/entry.ts';
import { isPrerequisite, referencesOf } from '../../registry/references.ts';
import type { Config } from '../config.ts';
import { discreetly } from './discretion.ts';
import { troubleOf } from './intent.ts';
import type { Service } from '../objects.ts';
import { endpointTrouble } from './endpoint.ts';
import { idConflict, type FamilyFacts } from './ownership.ts';
import { hostAccessIn } from './pod-security.ts';
import { workloadOf, type Snapshot } from '../resources/controller-revision.ts';
import { makePodTemplate } from '../resources/pod.ts';
import type { Trouble } from '../trouble.ts';

const CHANGES_SHOWN = 5;

/** What the checks may look at besides the revision. */
export interface Surroundings {
  readonly config: Config;
  grants(): Iterable<GrantEntry>;
  family(id: string): FamilyFacts;
  service(namespace: string, name: string): Service | undefined;
  resolve(reference: string, fromNamespace: string): SkillEntry | undefined;
}

type Check = (snapshot: Snapshot, around: Surroundings) => Trouble | undefined;

const inOwnNamespace: Check = ({ resource }, { config }) => {
  if (resource.metadata.namespace !== config.namespace) return undefined;
  const message = `Namespace ${config.namespace} holds Skillgate's keys, so no skill may run there. Use another namespace.`;
  return { reason: 'NamespaceNotAllowed', message };
};

const idIsTaken: Check = ({ resource: { kind, metadata, spec } }, around) =>
  idConflict({ key: keyOf({ kind, ...metadata }), namespace: metadata.namespace, id: spec.id }, around.family(spec.id));

const endpointIsForbidden: Check = ({ resource, revision: { target } }, around) => {
  if (target.type !== 'endpoint') return undefined;
  const { namespace } = resource.metadata;
  const serviceNamed = (name: string): Service | undefined => around.service(namespace, name);
  return endpointTrouble(target.url, { namespace, allowed: around.config.allowedEndpoints, serviceNamed });
};

const podsAreForbidden: Check = (snapshot, { config }) => {
  const workload = workloadOf(snapshot);
  if (!workload?.skill.spec.podTemplate) return undefined;
  const stray = Object.keys(workload.skill.spec.podTemplate).find((field) => field !== 'metadata' && field !== 'spec');
  if (stray !== undefined) {
    return {
      reason: 'InvalidSpec',
      message: `podTemplate holds only metadata and spec. Move ${stray} under one of them.`,
    };
  }
  return config.allowHostAccess ? undefined : hostAccessIn(makePodTemplate(workload, config));
};

/** Why a revision may not run at all. A proven one is held to this too, for as long as it serves. */
export const prohibition: Check = (snapshot, around) =>
  [inOwnNamespace, idIsTaken, endpointIsForbidden, podsAreForbidden]
    .values()
    .map((check) => check(snapshot, around))
    .find(Boolean);

/** What is wrong with the skills that a revision uses. */
export function dependencyFaults({ resource }: Snapshot, around: Surroundings): Fault[] {
  const { namespace } = resource.metadata;
  const missing = referencesOf(resource)
    .filter(({ reference }) => !around.resolve(reference, namespace)?.serving)
    .map(({ reference, path }) => ({
      path,
      reason: 'DependencyMissing',
      message: `${reference} is not published; apply it, or correct the reference`,
    }));
  if (resource.kind !== 'SkillChain') return missing;
  const clashes = checkChain(resource, (reference, from) => around.resolve(reference, from));
  return [
    ...discreetly(
      resource,
      clashes.filter(({ reason }) => reason !== 'DependencyMissing'),
      around,
    ),
    ...missing,
  ];
}

function breakage(
  { resource, revision: { contract } }: Snapshot,
  own: Contract | undefined,
  around: Surroundings,
): Trouble | undefined {
  if (allowsBreaking(resource)) return undefined;
  // Callers of the major version move to this revision from whichever resource has them now.
  const major = majorOf(contract.id);
  const other = around.resolve(major, resource.metadata.namespace)?.serving?.contract;
  for (const before of new Set([own, other && compareVersions(other.id, contract.id) < 0 ? other : undefined])) {
    const changes = before && majorOf(before.id) === major ? breakingChanges(before, contract) : [];
    if (changes.length === 0) continue;
    return {
      reason: 'BreakingChange',
      message: `This would break callers of ${before?.id}: ${changes.slice(0, CHANGES_SHOWN).join('; ')}. Raise the major version, or annotate with ${ANNOTATIONS.allowBreaking}=true.`,
    };
  }
  return undefined;
}

/** Why an admitted revision may not become the candidate. `promoted` is the last one that passed. */
export function objection(
  candidate: Snapshot,
  promoted: Snapshot | undefined,
  around: Surroundings,
): Trouble | undefined {
  const blocks = (fault: Fault): boolean =>
    fault.reason !== 'DependencyMissing' || (!promoted && isPrerequisite(fault));
  return (
    prohibition(candidate, around) ??
    troubleOf(dependencyFaults(candidate, around).filter(blocks)) ??
    breakage(candidate, promoted?.revision.contract, around)
  );
}

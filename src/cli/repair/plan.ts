import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { JsonObject } from '../../api/json.ts';
import type { Callable } from '../../api/resources.ts';
import { toYaml } from '../../api/yaml-text.ts';
import { isPromoted } from '../../controller/revisions/history.ts';
import { admissionOf } from '../../controller/policy/intent.ts';
import { ownerOf, type ControllerRevision, type Stored } from '../../controller/objects.ts';
import { basisOf } from '../../controller/repairs/objects.ts';
import { readControllerRevision } from '../../controller/resources/controller-revision.ts';
import { TYPES } from '../../kube/objects.ts';
import { revisionOf } from '../../registry/revision.ts';
import { operationsBetween, specAfter, type Operation } from '../../repair/change.ts';
import type { Predecessor } from '../../repair/evidence.ts';
import { objectionTo } from '../../repair/proposals.ts';
import type { Cluster } from '../cluster.ts';
import type { Diagnosed } from './diagnosed.ts';

export interface Plan {
  readonly operations: readonly Operation[];
  readonly diff: string;
  /** The maintenance skill, for a proposal that changes no spec. */
  readonly call?: string;
}

export async function readSkill({ client, namespace }: Cluster, repair: Diagnosed): Promise<Stored> {
  const { kind, skill } = repair.spec;
  const stored = await client.get<Stored>(TYPES[kind], namespace, skill);
  if (stored && stored.metadata.uid === ownerOf(repair)?.uid) return stored;
  throw new Error(`${repair.metadata.name} does not belong to a ${kind} ${skill} that exists`);
}

async function readPredecessor(
  { client, namespace }: Cluster,
  owner: Stored,
  name: string,
): Promise<Predecessor | undefined> {
  const object = await client.get<ControllerRevision>(TYPES.ControllerRevision, namespace, name);
  const record = object && ownerOf(object)?.uid === owner.metadata.uid ? readControllerRevision(object) : undefined;
  return record && isPromoted(record) ? { name, resource: record.resource } : undefined;
}

/** Takes nothing in the repair on trust: the proposal is judged afresh against the skill as it is now. */
export async function planOf(cluster: Cluster, { spec, status }: Diagnosed, stored: Stored): Promise<Plan> {
  const { proposal } = status;
  if (!proposal) throw new Error(`there is no proposal to approve. ${status.diagnosis}`);
  const { resource } = admissionOf<Callable>(stored);
  if (!resource || basisOf(resource) !== status.basis)
    throw new Error(`the proposal is stale: ${spec.kind} ${spec.skill} has changed since revision ${spec.revision}`);

  const predecessor = proposal.rollback ? await readPredecessor(cluster, stored, proposal.rollback) : undefined;
  const objection = objectionTo(proposal, {
    resource,
    predecessor,
    timeoutMs: revisionOf(resource).contract.timeoutMs,
  });
  if (objection) throw new Error(`the proposal is refused: ${objection}`);

  const before: JsonObject = stored.spec ?? {};
  const after = specAfter(before, proposal, predecessor);
  const { trouble } = admissionOf({ ...stored, spec: after });
  if (trouble) throw new Error(`the proposal is refused, since the spec would be invalid: ${trouble.message}`);
  const [was, is] = [toYaml({ spec: before }), toYaml({ spec: after })];
  return {
    operations: operationsBetween(before, after, '/spec'),
    diff: createTwoFilesPatch('live', 'repaired', was, is, undefined, undefined, { headerOptions: FILE_HEADERS_ONLY }),
    call: proposal.call,
  };
}

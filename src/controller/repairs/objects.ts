import { hash } from 'node:crypto';
import type { RepairNotice } from '../../api/notices.ts';
import { stateOf, type RepairSpec, type RepairStatus } from '../../api/repair.ts';
import type { Callable } from '../../api/resources.ts';
import { canonicalJson } from '../../contract/canonical.ts';
import { TYPES } from '../../kube/objects.ts';
import { revisionSpecOf } from '../../registry/revision.ts';
import type { Manifest } from '../objects.ts';
import type { Snapshot } from '../resources/controller-revision.ts';
import { metadataOf } from '../resources/metadata.ts';

export interface SkillRepair extends Manifest {
  readonly spec: RepairSpec;
  /** Absent for a moment after it is created. */
  readonly status?: RepairStatus;
}

/** It has its revision's name, so the API server itself allows no second one. */
export function makeRepair({ resource, revision }: Snapshot): SkillRepair {
  return {
    ...TYPES.SkillRepair,
    metadata: metadataOf(resource, revision.name),
    spec: { kind: resource.kind, skill: resource.metadata.name, revision: revision.name },
  };
}

/** Unlike the generation, it outlasts scaling. Unlike the revision's name, it needs nothing but the resource. */
export function basisOf(resource: Callable): string {
  return hash('sha256', canonicalJson(revisionSpecOf(resource))).slice(0, 16);
}

export function noticeOf({ metadata, spec, status }: SkillRepair): RepairNotice | undefined {
  if (!status) return undefined;
  const { reason, diagnosis, summary, failures, openedAt } = status;
  return {
    name: metadata.name,
    revision: metadata.name,
    state: stateOf(spec, status),
    reason,
    diagnosis,
    proposal: summary,
    invocations: failures.map(({ invocation }) => invocation),
    openedAt,
  };
}

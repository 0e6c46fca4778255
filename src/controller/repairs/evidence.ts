import type { Failure } from '../../api/failure.ts';
import type { Callable } from '../../api/resources.ts';
import type { SkillEntry } from '../../registry/entry.ts';
import type { Evidence, Predecessor } from '../../repair/evidence.ts';
import { isPromoted } from '../revisions/history.ts';
import type { Pod, Stored } from '../objects.ts';
import type { PodHealth } from '../revisions/pod-health.ts';
import type { RevisionRecord } from '../resources/controller-revision.ts';
import type { Reading } from '../signals/readings.ts';
import type { SkillRepair } from './objects.ts';

/** A kill is the cause only of failures that follow soon after, allowing for a crash loop's longest back-off. */
const KILL_MEMORY_MS = 6 * 60_000;

/** A serving revision and what the cluster knows of it. */
export interface Case {
  readonly stored: Stored;
  readonly entry: SkillEntry;
  readonly serving: RevisionRecord;
  /** Newest first. */
  readonly records: readonly RevisionRecord[];
  readonly repairs: readonly SkillRepair[];
  readonly reading: Reading;
  readonly health: PodHealth | undefined;
  readonly pods: readonly Pod[];
}

/** A container that is ready again still counts: its calls were lost all the same. */
function killedForMemory(pods: readonly Pod[], since: number): string | undefined {
  return pods
    .flatMap(({ status }) => status?.containerStatuses ?? [])
    .find(({ state, lastState }) => {
      const { reason, finishedAt = '' } = state?.terminated ?? lastState?.terminated ?? {};
      return reason === 'OOMKilled' && Date.parse(finishedAt) >= since;
    })?.name;
}

function predecessorOf({ records, serving, repairs }: Case): Predecessor | undefined {
  const record = records.find((each) => each.number < serving.number && isPromoted(each));
  const { status } = repairs.find(({ metadata }) => metadata.name === record?.revision.name) ?? {};
  if (!record || (status && status.resolution !== 'Recovered')) return undefined;
  return { name: record.revision.name, resource: record.resource };
}

/** A revision's record has the settings of the day it was made, and no annotations. */
function asItStands({ stored, entry, serving: { resource } }: Case): Callable {
  const replicas = resource.kind === 'Skill' ? { replicas: stored.spec?.replicas } : {};
  return {
    ...resource,
    metadata: { ...resource.metadata, annotations: stored.metadata.annotations },
    spec: { ...resource.spec, retry: undefined, ...entry.settings, ...replicas },
  } as Callable;
}

export function evidenceOf(facts: Case, failures: readonly Failure[]): Evidence {
  const { serving, reading, health, pods } = facts;
  const { timeoutMs, outputSchema } = serving.revision.contract;
  const latencies = reading.replicas.flatMap(({ slowestMs }) => slowestMs ?? []);
  return {
    resource: asItStands(facts),
    timeoutMs,
    outputSchema,
    failures,
    passes: reading.calls - reading.failures,
    slowestMs: latencies.length > 0 ? Math.max(...latencies) : undefined,
    pods: health && { ...health, outOfMemory: killedForMemory(pods, (failures[0]?.at ?? 0) - KILL_MEMORY_MS) },
    predecessor: predecessorOf(facts),
  };
}

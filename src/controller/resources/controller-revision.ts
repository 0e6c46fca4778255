import { z } from 'zod';
import { ANNOTATIONS, GROUP } from '../../api/names.ts';
import { parseResource } from '../../api/parse.ts';
import type { Callable } from '../../api/resources.ts';
import { canonicalJson } from '../../contract/canonical.ts';
import { parseJson } from '../../contract/json.ts';
import type { Revision } from '../../registry/entry.ts';
import { revisionOf } from '../../registry/revision.ts';
import { ownerOf, type ControllerRevision } from '../objects.ts';
import { abortedSchema, rollingSchema } from '../rollout/progress.ts';
import { metadataOf } from './metadata.ts';
import type { Workload } from './pod.ts';

const OUTCOME_ANNOTATION = `${GROUP}/outcome`;
const MAX_SPEC_DEPTH = 256;

const outcomeSchema = z.discriminatedUnion('phase', [
  z.object({
    phase: z.literal('promoted'),
    /** What callers had to hold when this revision was last the current spec. */
    permissions: z.array(z.string()),
    imageDigest: z.string().optional(),
  }),
  z.object({ phase: z.literal('failed'), since: z.iso.datetime(), passed: z.int(), message: z.string() }),
  rollingSchema,
  abortedSchema,
  // Its rollout was given up. If its spec comes back, it starts again from the examples.
  z.object({ phase: z.literal('withdrawn') }),
]);

const dataSchema = z.object({ spec: z.string(), runtime: z.string(), restartedAt: z.string().optional() });

/** How a revision fared at the gate. It is stored before it is acted on, so a restart reaches the same conclusion. */
export type Outcome = z.output<typeof outcomeSchema>;

/** A revision together with all that is needed to run it again. */
export interface Snapshot {
  readonly resource: Callable;
  /** Skillgate's image for a sandbox, and otherwise empty. */
  readonly runtime: string;
  readonly revision: Revision;
}

export interface RevisionRecord extends Snapshot {
  readonly number: number;
  readonly outcome?: Outcome;
  /** Immutable, and so written back just as it was read. */
  readonly data: ControllerRevision['data'];
}

export function snapshotOf(resource: Callable, image: string): Snapshot {
  const runtime = resource.kind === 'Skill' && resource.spec.sandbox ? image : '';
  return { resource, runtime, revision: revisionOf(resource, runtime) };
}

export function workloadOf({ resource, runtime, revision }: Snapshot): Workload | undefined {
  if (resource.kind !== 'Skill' || revision.target.type !== 'pods') return undefined;
  return { skill: resource, name: revision.name, timeoutMs: revision.contract.timeoutMs, runtime };
}

export function recordOf(snapshot: Snapshot, number: number, outcome?: Outcome): RevisionRecord {
  const { spec, metadata } = snapshot.resource;
  const restartedAt = metadata.annotations?.[ANNOTATIONS.restartedAt];
  // As text, which the API server leaves alone: it would drop nulls and round long numbers.
  const data = {
    spec: canonicalJson(spec),
    runtime: snapshot.runtime,
    ...(restartedAt !== undefined && { restartedAt }),
  };
  return { ...snapshot, number, outcome, data };
}

export function makeControllerRevision(record: RevisionRecord): ControllerRevision {
  return {
    apiVersion: 'apps/v1',
    kind: 'ControllerRevision',
    metadata: {
      ...metadataOf(record.resource, record.revision.name),
      annotations: record.outcome && { [OUTCOME_ANNOTATION]: canonicalJson(record.outcome) },
    },
    revision: record.number,
    data: record.data,
  };
}

/** Undefined for an object that the controller cannot have written. */
export function readControllerRevision(object: ControllerRevision): RevisionRecord | undefined {
  const { namespace, annotations } = object.metadata;
  const { apiVersion, kind, name, uid } = ownerOf(object) ?? {};
  try {
    const { spec, runtime, restartedAt } = dataSchema.parse(object.data);
    const restart = restartedAt === undefined ? {} : { [ANNOTATIONS.restartedAt]: restartedAt };
    const metadata = { name, namespace, uid, annotations: restart };
    const parsed = parseResource({ apiVersion, kind, metadata, spec: parseJson(spec, MAX_SPEC_DEPTH) });
    if ('faults' in parsed || parsed.resource.kind === 'SkillGrant') return undefined;
    const outcome = annotations?.[OUTCOME_ANNOTATION];
    return {
      resource: parsed.resource,
      runtime,
      revision: { ...revisionOf(parsed.resource, runtime), name: object.metadata.name },
      number: object.revision,
      outcome: outcome === undefined ? undefined : outcomeSchema.parse(parseJson(outcome)),
      data: object.data,
    };
  } catch {
    return undefined;
  }
}

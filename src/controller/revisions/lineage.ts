import type { Settings } from '../../api/contract-fields.ts';
import type { SkillEntry } from '../../registry/entry.ts';
import { settingsOf } from '../../registry/revision.ts';
import { isPromoted, type Promoted } from './history.ts';
import { settingsIn } from '../policy/intent.ts';
import type { Stored } from '../objects.ts';
import { recordOf, type RevisionRecord, type Snapshot } from '../resources/controller-revision.ts';

const isNamed = (name: string | undefined) => (snapshot: Snapshot) => snapshot.revision.name === name;

export function promotion(record: RevisionRecord, permissions: readonly string[], imageDigest?: string): Promoted {
  return { ...record, outcome: { phase: 'promoted', permissions: [...permissions], imageDigest } };
}

function nextNumber(records: readonly RevisionRecord[]): number {
  return (records[0]?.number ?? 0) + 1;
}

/**
 * The last revision that passed the gate. If its ControllerRevision was deleted, it is recovered from memory or,
 * where status says that the current spec was serving, from the spec.
 */
export function lastPromoted(
  stored: Stored,
  records: readonly RevisionRecord[],
  desired: Snapshot | undefined,
  remembered: Promoted | undefined,
): Promoted | undefined {
  const found = records.find(isPromoted);
  if (remembered) return found && found.number >= remembered.number ? found : remembered;
  const { servingRevision, imageDigest } = stored.status ?? {};
  if (!desired || !isNamed(servingRevision)(desired) || records.some(isNamed(servingRevision))) return found;
  return promotion(recordOf(desired, nextNumber(records)), desired.resource.spec.requiredPermissions, imageDigest);
}

/** The record that the current spec needs as a candidate. A return to an older revision makes it the newest, and unproven. */
export function candidacy(
  desired: Snapshot,
  records: readonly RevisionRecord[],
  promoted: Promoted | undefined,
): { record: RevisionRecord; recorded: boolean } {
  const existing = records.find(isNamed(desired.revision.name));
  const others = records.filter((record) => record !== existing);
  const number = Math.max(nextNumber(others), (promoted?.number ?? 0) + 1);
  if (existing && existing.number >= number) return { record: existing, recorded: true };
  return {
    record: existing ? { ...existing, number, outcome: undefined } : recordOf(desired, number),
    recorded: false,
  };
}

/** Revisions whose rollout the spec has left behind. An edit that cannot be read does not lift an abort. */
export function abandoned(
  records: readonly RevisionRecord[],
  desired: Snapshot | undefined,
  candidate: RevisionRecord | undefined,
): RevisionRecord[] {
  return records.filter((record) =>
    record.outcome?.phase === 'aborted'
      ? desired !== undefined && !isNamed(desired.revision.name)(record)
      : record.outcome?.phase === 'rolling' && !isNamed(candidate?.revision.name)(record),
  );
}

/** Settings come from the current spec whatever its state, but one written for another revision cannot loosen this one. */
function settingsFor(stored: Stored, front: Snapshot, held: readonly string[]): Settings {
  const settings = settingsIn(stored, settingsOf(front.resource));
  return { ...settings, requiredPermissions: [...new Set([...settings.requiredPermissions, ...held])] };
}

export interface Lineup extends Pick<SkillEntry, 'rollout' | 'scaleToZero'> {
  readonly serving?: Promoted;
  readonly candidate?: RevisionRecord;
  /** Whether the serving revision is that of the current spec. */
  readonly current: boolean;
}

export function entryOf(stored: Stored, lineup: Lineup): SkillEntry | undefined {
  const { serving, candidate, current, rollout, scaleToZero } = lineup;
  const front = serving ?? candidate;
  if (!front) return undefined;
  return {
    kind: front.resource.kind,
    namespace: stored.metadata.namespace,
    name: stored.metadata.name,
    settings: settingsFor(stored, front, serving && !current ? serving.outcome.permissions : []),
    serving: serving && { ...serving.revision, image: serving.outcome.imageDigest ?? serving.revision.image },
    candidate: rollout?.state === 'aborted' ? undefined : candidate?.revision,
    rollout,
    scaleToZero,
  };
}

import type { Loaded, LocatedFault } from '../../api/manifests.ts';
import type { Fault } from '../../api/resources.ts';
import { admit } from '../../registry/admission.ts';
import type { SkillEntry } from '../../registry/entry.ts';
import { specFault } from '../../registry/fault.ts';
import { revisionOf, settingsOf } from '../../registry/revision.ts';

/** What holds for a resource whatever the other files say. */
export interface Verdict {
  readonly faults: readonly Fault[];
  readonly warnings: readonly LocatedFault[];
  /** How other resources see it, if it is callable and has no fault. */
  readonly entry?: SkillEntry;
}

const NO_WORKLOAD = 'does not say how it runs: put a skill.js beside it, or add container or endpoint';

const verdicts = new WeakMap<Loaded, Verdict>();

function judge({ resource, lacksWorkload, locate }: Loaded): Verdict {
  const doubts: Fault[] = [];
  const faults = admit(resource, doubts);
  if (faults.length > 0 || resource.kind === 'SkillGrant') return { faults, warnings: [] };
  const { name, namespace } = resource.metadata;
  const unrunnable = lacksWorkload ? [specFault([], 'NoWorkload', NO_WORKLOAD)] : [];
  return {
    faults,
    warnings: [...unrunnable, ...doubts].map(locate),
    entry: { kind: resource.kind, namespace, name, settings: settingsOf(resource), serving: revisionOf(resource) },
  };
}

/** Judging compiles the schemas, so a resource that a reload has left as it was keeps its verdict. */
export function verdictOf(loaded: Loaded): Verdict {
  const verdict = verdicts.get(loaded) ?? judge(loaded);
  verdicts.set(loaded, verdict);
  return verdict;
}

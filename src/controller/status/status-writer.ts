import type { Kind } from '../../api/resources.ts';
import type { Condition, SkillStatus } from '../../api/status.ts';
import { canonicalJson } from '../../contract/canonical.ts';
import type { KubeClient } from '../../kube/client.ts';
import { hasStatus } from '../../kube/error.ts';
import { EventRecorder } from '../../kube/events.ts';
import type { Caches, Term } from '../cluster/caches.ts';
import { conditionsOf, type Report } from './conditions.ts';
import { Echo } from '../cluster/echo.ts';
import type { Stored } from '../objects.ts';

const OUR_CONDITIONS = new Set(['Ready', 'Reconciling', 'Stalled', 'Degraded']);

export type Details = Omit<SkillStatus, 'observedGeneration' | 'conditions'>;

export function isReady({ metadata, status }: Stored): boolean {
  const ready = status?.conditions?.find(({ type }) => type === 'Ready');
  return ready?.status === 'True' && ready.observedGeneration === metadata.generation;
}

/** The one place where status is written and Events are raised, and only when something has changed. */
export class StatusWriter {
  readonly #client: KubeClient;
  readonly #events: EventRecorder;
  readonly #echoes: Readonly<Record<Kind, Echo>>;

  constructor({ client, log }: Term, { Skill, SkillChain, SkillGrant }: Caches['resources']) {
    this.#client = client;
    this.#events = new EventRecorder(client, log);
    this.#echoes = { Skill: new Echo(Skill), SkillChain: new Echo(SkillChain), SkillGrant: new Echo(SkillGrant) };
  }

  async write(stored: Stored, report: Report, details: Details = {}): Promise<void> {
    const { apiVersion, kind } = stored;
    const { namespace, name, uid, generation = 0 } = stored.metadata;
    const before = stored.status?.conditions?.filter(({ type }) => OUR_CONDITIONS.has(type)) ?? [];
    // The API server may keep conditions in another order than they were sent in.
    const byType = (conditions: Condition[]): object => Object.fromEntries(conditions.map((one) => [one.type, one]));
    const conditions = conditionsOf(report, before, generation, new Date());
    const status = { ...details, observedGeneration: generation, conditions };
    if (
      canonicalJson({ ...status, conditions: byType(conditions) }) ===
      canonicalJson({ ...stored.status, conditions: byType(before) })
    )
      return;

    try {
      const written = await this.#client.apply(
        { apiVersion, kind, metadata: { namespace, name, uid }, status },
        'status',
      );
      this.#announce(stored, report, before, conditions);
      await this.#echoes[kind].of(written);
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
    }
  }

  #announce(stored: Stored, { standing }: Report, before: readonly Condition[], after: readonly Condition[]): void {
    for (const { type, reason, message } of after) {
      if (type !== 'Ready' && type !== 'Degraded') continue;
      if (before.some((earlier) => earlier.type === type && earlier.reason === reason && earlier.message === message))
        continue;
      this.#events.record(
        stored,
        type === 'Degraded' || standing.state === 'stalled' ? 'Warning' : 'Normal',
        reason,
        message,
      );
    }
  }
}

import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type { RevisionSignals, SignalsAnswer, SignalsRequest } from '../registry/control.ts';
import type { SkillEntry } from '../registry/entry.ts';
import type { Catalog } from './catalog.ts';

/** Tells the controller what only a gateway sees: how canaries fare, which skills are idle or wanted, what keeps failing. */
export class Signals {
  readonly #catalog: Catalog;
  readonly #replica = randomUUID();
  readonly #alerts = new EventEmitter().setMaxListeners(0);
  #cursor = 0;

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
  }

  alert(): void {
    this.#cursor++;
    this.#alerts.emit('alert');
  }

  async read({ after, waitMs }: SignalsRequest): Promise<SignalsAnswer> {
    if (after === this.#cursor)
      await once(this.#alerts, 'alert', { signal: AbortSignal.timeout(waitMs) }).catch(() => {});
    const revisions = this.#catalog.registry.skills().flatMap((entry) => this.#of(entry));
    return { replica: this.#replica, cursor: this.#cursor, revisions: revisions.toArray() };
  }

  *#of(entry: SkillEntry): Generator<RevisionSignals> {
    const watched = entry.rollout?.state === 'progressing' || entry.scaleToZero !== undefined;
    for (const revision of [entry.serving, entry.candidate]) {
      if (!revision) continue;
      const skill = this.#catalog.of(entry, revision);
      if (watched || this.#catalog.troubled(skill))
        yield { key: skill.key, revision: revision.name, ...skill.runtime.tally.read() };
    }
  }
}

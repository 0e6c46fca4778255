import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type { RevisionSignals, SignalsAnswer, SignalsRequest } from '../registry/control.ts';
import type { SkillEntry } from '../registry/entry.ts';
import type { Catalog } from './catalog.ts';
import type { LiveSkill } from './live-skill.ts';
import type { Tally } from './tally.ts';

function signalsOf({ key, revision, runtime }: LiveSkill): RevisionSignals {
  return { key, revision: revision.name, ...runtime.tally.read() };
}

/** Tells the controller what only a gateway sees: how canaries fare, which skills are idle or wanted, what keeps failing. */
export class Signals {
  readonly #catalog: Catalog;
  readonly #replica = randomUUID();
  readonly #alerts = new EventEmitter().setMaxListeners(0);
  readonly #wanted = new Map<Tally, LiveSkill>();
  #cursor = 0;

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
  }

  alert(): void {
    this.#cursor++;
    this.#alerts.emit('alert');
  }

  /** Reports the revision for as long as calls wait for it, even if another has taken its place. */
  want(skill: LiveSkill): void {
    this.#wanted.set(skill.runtime.tally, skill);
  }

  async read({ after, waitMs }: SignalsRequest): Promise<SignalsAnswer> {
    if (after === this.#cursor)
      await once(this.#alerts, 'alert', { signal: AbortSignal.timeout(waitMs) }).catch(() => {});
    for (const tally of this.#wanted.keys()) if (tally.waiting === 0) this.#wanted.delete(tally);
    const reported = new Map(this.#wanted);
    for (const entry of this.#catalog.registry.skills())
      for (const skill of this.#notable(entry)) reported.set(skill.runtime.tally, skill);
    return { replica: this.#replica, cursor: this.#cursor, revisions: Array.from(reported.values(), signalsOf) };
  }

  *#notable(entry: SkillEntry): Generator<LiveSkill> {
    const watched =
      entry.rollout?.state === 'progressing' ||
      entry.scaleToZero !== undefined ||
      entry.repairs?.some(({ state }) => state !== 'resolved');
    for (const revision of [entry.serving, entry.candidate]) {
      if (!revision) continue;
      const skill = this.#catalog.of(entry, revision);
      if (watched || this.#catalog.troubled(skill)) yield skill;
    }
  }
}

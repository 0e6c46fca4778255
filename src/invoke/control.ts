import type { Measurement } from '../api/failure.ts';
import {
  CATCH_UP_MS,
  type LoadedAnswer,
  type LoadedRequest,
  type MeasureRequest,
  type Proof,
  type ProveRequest,
  type SignalsAnswer,
  type SignalsRequest,
} from '../registry/control.ts';
import type { Catalog } from './catalog.ts';
import type { LiveSkill } from './live-skill.ts';
import { measure } from './measure.ts';
import type { Pipeline } from './pipeline.ts';
import { prove } from './prove.ts';

/** A gateway's side of the questions in `registry/control.ts`. */
export class Control {
  readonly #catalog: Catalog;
  readonly #pipeline: Pipeline;

  constructor(catalog: Catalog, pipeline: Pipeline) {
    this.#catalog = catalog;
    this.#pipeline = pipeline;
  }

  async loaded({ entries }: LoadedRequest): Promise<LoadedAnswer> {
    const { registry } = this.#catalog;
    let pending = Object.keys(entries);
    await this.#catchUp(() => {
      pending = pending.filter((key) => {
        const entry = registry.get(key);
        if (!entry || registry.digestOf(key) !== entries[key]) return true;
        // A skill that may sleep is callable with no pods.
        if (entry.kind === 'SkillGrant' || !entry.serving || entry.scaleToZero) return false;
        return !this.#catalog.of(entry).reachable;
      });
      return pending.length === 0;
    });
    return { pending };
  }

  async prove({ key, revision: name }: ProveRequest): Promise<Proof> {
    const find = (): LiveSkill | undefined => {
      const entry = this.#catalog.registry.get(key);
      if (!entry || entry.kind === 'SkillGrant') return undefined;
      const revision = [entry.candidate, entry.serving].find((each) => each?.name === name);
      const skill = revision && this.#catalog.of(entry, revision);
      return skill?.reachable ? skill : undefined;
    };
    await this.#catchUp(() => find() !== undefined);
    const skill = find();
    if (skill) return prove(this.#pipeline, skill);
    return {
      verdict: 'undecided',
      passed: 0,
      total: 0,
      message: 'the gateway does not see the revision and its pods yet',
    };
  }

  async measure({ key, revision, timeoutMs }: MeasureRequest): Promise<Measurement> {
    const entry = this.#catalog.registry.get(key);
    if (!entry || entry.kind === 'SkillGrant' || entry.serving?.name !== revision)
      return { outcome: 'nothing-to-run', ms: 0 };
    return measure(this.#pipeline, this.#catalog, this.#catalog.of(entry), timeoutMs);
  }

  signals(request: SignalsRequest): Promise<SignalsAnswer> {
    return this.#catalog.signals.read(request);
  }

  /** Waits until the watches have made `ready` true, or for `CATCH_UP_MS`. */
  async #catchUp(ready: () => boolean): Promise<void> {
    if (ready()) return;
    const { promise, resolve } = Promise.withResolvers<void>();
    let scheduled = false;
    // A shard brings many entries at once, and one look after them all is enough.
    const recheck = (): void => {
      if (scheduled) return;
      scheduled = true;
      queueMicrotask(() => {
        scheduled = false;
        if (ready()) resolve();
      });
    };
    const timer = setTimeout(resolve, CATCH_UP_MS);
    const subscriptions = [this.#catalog.registry.subscribe(recheck), this.#catalog.backends.subscribe(recheck)];
    await promise;
    clearTimeout(timer);
    for (const unsubscribe of subscriptions) unsubscribe();
  }
}

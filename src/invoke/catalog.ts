import { frontOf, keyOf, type Revision, type SkillEntry } from '../registry/entry.ts';
import type { Registry } from '../registry/registry.ts';
import { SkillSearch } from '../registry/search/skill-search.ts';
import { Breaker } from './breaker.ts';
import { LiveSkill, type Runtime } from './live-skill.ts';
import { Slots } from './slots.ts';

function isCallable({ serving, settings }: SkillEntry): boolean {
  return serving !== undefined && settings.state !== 'disabled';
}

/** The registry's entries as `LiveSkill`s. The same object is returned until the entry changes. */
export class Catalog {
  readonly registry: Registry;
  readonly #skills = new WeakMap<Revision, LiveSkill>();
  readonly #runtimes = new Map<string, Map<string, Runtime>>();
  readonly #search: SkillSearch;
  #callable: readonly LiveSkill[] | undefined;

  constructor(registry: Registry) {
    this.registry = registry;
    this.#search = new SkillSearch(registry);
    registry.subscribe((key, entry) => {
      if (entry?.kind !== 'SkillGrant') this.#callable = undefined;
      const runtimes = this.#runtimes.get(key);
      if (!entry) this.#runtimes.delete(key);
      else if (entry.kind !== 'SkillGrant') {
        for (const name of runtimes?.keys() ?? []) {
          if (name !== entry.serving?.name && name !== entry.candidate?.name) runtimes?.delete(name);
        }
      }
    });
  }

  find(reference: string, fromNamespace?: string): LiveSkill | undefined {
    const entry = this.registry.resolve(reference, fromNamespace);
    return entry && this.of(entry);
  }

  of(entry: SkillEntry, revision: Revision = frontOf(entry)): LiveSkill {
    let skill = this.#skills.get(revision);
    if (skill?.entry !== entry) this.#skills.set(revision, (skill = new LiveSkill(this, entry, revision)));
    return skill;
  }

  /** Every skill that is proven and not disabled, in the order of their ids. The same array until one changes. */
  get callable(): readonly LiveSkill[] {
    this.#callable ??= this.registry
      .skills()
      .filter(isCallable)
      .map((entry) => this.of(entry))
      .toArray()
      .sort((a, b) => (a.id < b.id ? -1 : 1));
    return this.#callable;
  }

  /** The callable skills that match a text, best first. */
  search(text: string): IteratorObject<LiveSkill> {
    return this.#search
      .search(text)
      .filter(isCallable)
      .map((entry) => this.of(entry));
  }

  runtimeOf({ entry, revision }: LiveSkill): Runtime {
    const key = keyOf(entry);
    const runtimes = this.#runtimes.get(key) ?? new Map<string, Runtime>();
    const runtime = runtimes.get(revision.name) ?? { slots: new Slots(), breaker: new Breaker() };
    this.#runtimes.set(key, runtimes.set(revision.name, runtime));
    return runtime;
  }
}

import { frontOf, type Revision, type SkillEntry } from '../registry/entry.ts';
import type { Registry } from '../registry/registry.ts';
import { SkillSearch } from '../registry/search/skill-search.ts';
import { Breaker } from './breaker.ts';
import { LiveSkill, type Runtime } from './live-skill.ts';
import type { Backends } from './ports.ts';
import { Signals } from './signals.ts';
import { Slots } from './slots.ts';
import { Tally } from './tally.ts';

function isCallable({ serving, settings }: SkillEntry): boolean {
  return serving !== undefined && settings.state !== 'disabled';
}

/** The registry's entries as `LiveSkill`s. The same object is returned until the entry changes. */
export class Catalog {
  readonly registry: Registry;
  readonly backends: Backends;
  readonly signals: Signals = new Signals(this);
  readonly #skills = new WeakMap<Revision, LiveSkill>();
  readonly #runtimes = new Map<string, Map<string, Runtime>>();
  readonly #search: SkillSearch;
  #callable: readonly LiveSkill[] | undefined;

  constructor(registry: Registry, backends: Backends) {
    this.registry = registry;
    this.backends = backends;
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

  /** Whether the revision has had a streak of failures here. */
  troubled({ key, revision }: LiveSkill): boolean {
    return this.#runtimes.get(key)?.get(revision.name)?.tally.troubled ?? false;
  }

  runtimeOf({ key, revision }: LiveSkill): Runtime {
    const runtimes = this.#runtimes.get(key) ?? new Map<string, Runtime>();
    const runtime = runtimes.get(revision.name) ?? {
      slots: new Slots(),
      breaker: new Breaker(),
      tally: new Tally(() => this.signals.alert()),
    };
    this.#runtimes.set(key, runtimes.set(revision.name, runtime));
    return runtime;
  }
}

import { familyOf } from '../../api/id.ts';
import { isJsonObject } from '../../api/json.ts';
import { frontOf, keyOf, type SkillEntry } from '../entry.ts';
import type { Registry } from '../registry.ts';
import { TextIndex, type Searchable } from './text-index.ts';

/** A description that runs on says what the skill is for in its first lines. */
const INDEXED_CHARACTERS = 2000;
/** How long indexing may hold up calls at a time. */
const SLICE_MS = 2;

function textOf(entry: SkillEntry): Searchable {
  const { displayName = '', description, owner = '' } = entry.settings;
  const { id, inputSchema } = frontOf(entry).contract;
  const inputs = isJsonObject(inputSchema.properties) ? Object.keys(inputSchema.properties) : [];
  const body = [description, inputs.join(' '), owner].map((text) => text.slice(0, INDEXED_CHARACTERS));
  return { title: `${familyOf(id)} ${displayName}`, body: body.join(' ') };
}

/** Ranked search over a registry. It indexes changes in the background, and never answers from a stale index. */
export class SkillSearch {
  readonly #registry: Registry;
  readonly #index = new TextIndex();
  readonly #changed: Set<string>;
  #scheduled = false;

  constructor(registry: Registry) {
    this.#registry = registry;
    this.#changed = new Set(registry.skills().map(keyOf));
    registry.subscribe((key) => {
      this.#changed.add(key);
      this.#schedule();
    });
  }

  /** Best first. An id, a major version or a family puts its own skill on top. */
  search(query: string): IteratorObject<SkillEntry> {
    this.#catchUp(Infinity);
    const named = this.#registry.resolve(query.trim());
    const keys = new Set([...(named ? [keyOf(named)] : []), ...this.#index.search(query)]);
    return keys.values().map((key) => this.#registry.get(key) as SkillEntry);
  }

  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    setTimeout(() => {
      this.#scheduled = false;
      this.#catchUp(performance.now() + SLICE_MS);
    }).unref();
  }

  #catchUp(until: number): void {
    for (const key of this.#changed) {
      if (performance.now() > until) return this.#schedule();
      this.#changed.delete(key);
      const entry = this.#registry.get(key);
      if (entry && entry.kind !== 'SkillGrant') this.#index.put(key, textOf(entry));
      else this.#index.remove(key);
    }
  }
}

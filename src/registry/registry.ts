import { compareVersions, familyOf, majorOf } from '../api/id.ts';
import { frontOf, keyOf, type Entry, type GrantEntry, type SkillEntry } from './entry.ts';

export type RegistryListener = (key: string, entry: Entry | undefined) => void;

const STATES = ['active', 'deprecated', 'disabled'];

function idOf(entry: SkillEntry): string {
  return frontOf(entry).contract.id;
}

/** Proven before unproven, active before deprecated before disabled, then the highest version. */
function byPreference(a: SkillEntry, b: SkillEntry): number {
  return (
    Number(!a.serving) - Number(!b.serving) ||
    STATES.indexOf(a.settings.state) - STATES.indexOf(b.settings.state) ||
    compareVersions(idOf(b), idOf(a)) ||
    (keyOf(a) < keyOf(b) ? -1 : 1)
  );
}

/** The live index of published entries. A change costs as much as the one family that it touches. */
export class Registry {
  readonly #skills = new Map<string, SkillEntry>();
  readonly #grants = new Map<string, GrantEntry>();
  readonly #digests = new Map<string, string | undefined>();
  readonly #families = new Map<string, SkillEntry[]>();
  readonly #byReference = new Map<string, SkillEntry>();
  readonly #listeners = new Set<RegistryListener>();

  /** These count changes, so that whatever is derived from the registry can tell that it is stale. */
  skillsVersion: number = 0;
  grantsVersion: number = 0;

  put(entry: Entry, digest?: string): void {
    const key = keyOf(entry);
    this.#drop(key);
    this.#digests.set(key, digest);
    if (entry.kind === 'SkillGrant') {
      this.#grants.set(key, entry);
      this.grantsVersion++;
    } else {
      this.#skills.set(key, entry);
      this.#changeFamily(entry, (members) => [...members, entry]);
    }
    for (const listener of this.#listeners) listener(key, entry);
  }

  remove(key: string): void {
    if (!this.#digests.delete(key)) return;
    this.#drop(key);
    for (const listener of this.#listeners) listener(key, undefined);
  }

  get(key: string): Entry | undefined {
    return this.#skills.get(key) ?? this.#grants.get(key);
  }

  digestOf(key: string): string | undefined {
    return this.#digests.get(key);
  }

  /** An exact id, a major version or a family; from inside a namespace, also the name of one of its resources. */
  resolve(reference: string, fromNamespace?: string): SkillEntry | undefined {
    if (fromNamespace === undefined || reference.includes(':')) return this.#byReference.get(reference);
    const named = (kind: SkillEntry['kind']): SkillEntry | undefined =>
      this.#skills.get(keyOf({ kind, namespace: fromNamespace, name: reference }));
    return named('Skill') ?? named('SkillChain');
  }

  skills(): MapIterator<SkillEntry> {
    return this.#skills.values();
  }

  grants(): MapIterator<GrantEntry> {
    return this.#grants.values();
  }

  subscribe(listener: RegistryListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  #drop(key: string): void {
    if (this.#grants.delete(key)) this.grantsVersion++;
    const skill = this.#skills.get(key);
    if (!skill) return;
    this.#skills.delete(key);
    this.#changeFamily(skill, (members) => members.filter((member) => member !== skill));
  }

  #changeFamily(entry: SkillEntry, change: (members: SkillEntry[]) => SkillEntry[]): void {
    const family = familyOf(idOf(entry));
    const before = this.#families.get(family) ?? [];
    const after = change(before).sort(byPreference);
    for (const id of before.map(idOf)) for (const name of [family, majorOf(id), id]) this.#byReference.delete(name);
    if (after.length > 0) this.#families.set(family, after);
    else this.#families.delete(family);

    const claim = (name: string, member: SkillEntry): void => {
      if (!this.#byReference.has(name)) this.#byReference.set(name, member);
    };
    // An exact id wins, but an unproven `v1` must not take calls away from a proven `v1.2`.
    for (const member of after) if (member.serving) claim(idOf(member), member);
    for (const member of after) for (const name of [family, majorOf(idOf(member)), idOf(member)]) claim(name, member);
    this.skillsVersion++;
  }
}

import { familyOf } from '../../api/id.ts';

/** The things besides its own objects that a resource's fate can depend on. */
export const TOPICS = {
  family: (id: string): string => `family ${familyOf(id)}`,
  resource: (namespace: string, name: string): string => `resource ${namespace}/${name}`,
  service: (namespace: string, name: string): string => `service ${namespace}/${name}`,
};

/** Remembers what each resource's last pass looked at, so that a change wakes those resources and no others. */
export class Interests {
  readonly #wake: (key: string) => void;
  readonly #topics = new Map<string, ReadonlySet<string>>();
  readonly #keys = new Map<string, Set<string>>();

  constructor(wake: (key: string) => void) {
    this.#wake = wake;
  }

  set(key: string, topics: ReadonlySet<string>): void {
    for (const topic of this.#topics.get(key) ?? []) {
      const keys = this.#keys.get(topic);
      if (keys?.delete(key) && keys.size === 0) this.#keys.delete(topic);
    }
    for (const topic of topics) this.#keys.set(topic, (this.#keys.get(topic) ?? new Set<string>()).add(key));
    if (topics.size > 0) this.#topics.set(key, topics);
    else this.#topics.delete(key);
  }

  changed(topic: string): void {
    for (const key of this.#keys.get(topic) ?? []) this.#wake(key);
  }
}

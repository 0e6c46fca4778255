import { familyOf } from '../api/id.ts';
import type { Listing } from '../api/market.ts';
import { newestFirst } from './manifest.ts';
import { newest } from './resolve.ts';

/** Ranks texts, so that packages are found just as skills are. */
export interface Ranker {
  put(key: string, text: { readonly title: string; readonly body: string }): void;
  search(query: string): string[];
}

/** The published releases, in memory and searchable. Releases never change or go, so it only grows. */
export class Shelf {
  readonly #releases = new Map<string, Listing[]>();
  readonly #latest = new Map<string, Listing>();
  readonly #ranker: Ranker;

  constructor(ranker: Ranker) {
    this.#ranker = ranker;
  }

  add(listings: readonly Listing[]): void {
    for (const [name, added] of Map.groupBy(listings, (listing) => listing.name)) {
      const releases = [...this.releasesOf(name), ...added].sort(newestFirst);
      const latest = newest(releases) as Listing;
      this.#releases.set(name, releases);
      this.#latest.set(name, latest);
      const skills = latest.skills.map(({ id, description }) => `${familyOf(id)} ${description}`);
      this.#ranker.put(name, { title: name, body: [latest.description, ...skills].join(' ') });
    }
  }

  /** Newest first. */
  releasesOf(name: string): readonly Listing[] {
    return this.#releases.get(name) ?? [];
  }

  latest(name: string): Listing | undefined {
    return this.#latest.get(name);
  }

  /** The latest release of each package that matches, best first; with no query, of all, by name. */
  search(query = ''): Listing[] {
    const text = query.trim();
    const ranked = text ? this.#ranker.search(text) : [...this.#latest.keys()].sort();
    // An exact name comes first, even one that is made of stop words.
    return [...new Set([text, ...ranked])].flatMap((name) => this.#latest.get(name) ?? []);
  }

  dependentsOf(name: string): Listing[] {
    return [...this.#latest.values()].filter(({ dependencies }) => Object.hasOwn(dependencies, name));
  }
}

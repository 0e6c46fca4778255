import type { Store } from '../store/store.ts';
import { graphOf } from './graph.ts';
import { fingerprintOf } from './keys.ts';
import type { Detail, Graph, Listing, Rating, SearchPage, Summary } from '../api/market.ts';
import { labelOf } from './manifest.ts';
import type { Package } from './package.ts';
import { Refusal } from './refusal.ts';
import { Shelf, type Ranker } from './shelf.ts';
import { MarketStorage, type Standing } from './storage.ts';

/** A listing stays in every replica's memory, so it keeps only the start of each skill's description. */
const LISTED_CHARACTERS = 300;

/** The hosted packages. Any number of replicas may share one store. */
export class Market {
  readonly #storage: MarketStorage;
  readonly #shelf: Shelf;
  #shelved = 0;

  constructor(store: Store, ranker: Ranker) {
    this.#shelf = new Shelf(ranker);
    this.#storage = new MarketStorage(store);
  }

  /** Resolves to false if this very release is there already. */
  publish(opened: Package, archive: Buffer, publisher: string): Promise<boolean> {
    const { name, version, description, dependencies, digest } = opened;
    const skills = opened.resources.map(({ resource: { kind, spec } }) => ({
      id: spec.id as string,
      kind,
      description: (spec.description as string).slice(0, LISTED_CHARACTERS).toWellFormed(),
    }));
    const facts = { key: fingerprintOf(opened.signer), size: archive.length, publishedAt: new Date().toISOString() };
    return this.#storage.add(
      { name, version, description, dependencies, digest, skills, ...facts },
      archive,
      publisher,
    );
  }

  async search(query: string | undefined, offset: number, limit: number): Promise<SearchPage> {
    await this.#catchUp();
    const found = this.#shelf.search(query);
    const end = offset + limit;
    const packages = await this.#summaries(found.slice(offset, end));
    return { packages, total: found.length, cursor: end < found.length ? String(end) : undefined };
  }

  async detail(name: string, reader: string): Promise<Detail> {
    const latest = await this.#find(name);
    const [[summary], myRating, downloads] = await Promise.all([
      this.#summaries([latest]),
      this.#storage.starsBy(name, reader),
      this.#storage.downloadsByVersion(name),
    ]);
    return {
      ...(summary as Summary),
      myRating,
      dependents: this.#shelf
        .dependentsOf(name)
        .map((other) => ({ name: other.name, version: other.version, range: other.dependencies[name] as string })),
      versions: this.#shelf.releasesOf(name).map(({ skills: _skills, description: _description, ...release }) => ({
        ...release,
        downloads: downloads.get(release.version) ?? 0,
      })),
    };
  }

  async graph(name: string, version: string): Promise<Graph> {
    return graphOf(await this.#find(name, version), (other) => this.#shelf.releasesOf(other));
  }

  async download(name: string, version: string): Promise<Uint8Array> {
    return this.#storage.download(await this.#find(name, version));
  }

  async rate(name: string, rater: string, stars: number): Promise<Rating> {
    await this.#find(name);
    await this.#storage.rate(name, rater, stars);
    return ((await this.#storage.standingsOf([name])).get(name) as Standing).rating;
  }

  async #find(name: string, version?: string): Promise<Listing> {
    await this.#catchUp();
    const releases = this.#shelf.releasesOf(name);
    const found = version ? releases.find((release) => release.version === version) : this.#shelf.latest(name);
    if (found) return found;
    throw new Refusal('MissingPackage', `${version ? labelOf({ name, version }) : name} is not in the market`);
  }

  async #summaries(listings: readonly Listing[]): Promise<Summary[]> {
    const standings = await this.#storage.standingsOf(listings.map(({ name }) => name));
    return listings.map((listing) => ({ ...listing, ...(standings.get(listing.name) as Standing) }));
  }

  /** Shelves what any replica has published since the last request. */
  async #catchUp(): Promise<void> {
    const before = this.#shelved;
    // A request that overlapped this one may have shelved some of them meanwhile.
    const fresh = (await this.#storage.releasesAfter(before)).slice(this.#shelved - before);
    this.#shelf.add(fresh);
    this.#shelved += fresh.length;
  }
}

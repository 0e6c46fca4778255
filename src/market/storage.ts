import { sql, type Kysely, type RawBuilder } from 'kysely';
import type { Store } from '../store/store.ts';
import type { Listing, Rating, Summary } from '../api/market.ts';
import { labelOf } from './manifest.ts';
import { Refusal } from './refusal.ts';

type Tables = {
  market_packages: { name: string; owner: string };
  market_releases: { id: number; name: string; version: string; downloads: number; listing: string };
  market_archives: { id: number; bytes: Uint8Array };
  market_ratings: { name: string; rater: string; stars: number };
};

export type Standing = Pick<Summary, 'owner' | 'downloads' | 'rating'>;

function ratingOf(stars: number, count: number): Rating {
  return { average: count === 0 ? null : Math.round((100 * stars) / count) / 100, count };
}

/** The market's tables. */
export class MarketStorage {
  readonly #db: Kysely<Tables>;
  readonly #engine: Store['engine'];

  constructor({ db, engine }: Store) {
    this.#db = db.$extendTables<Tables>().$pickTables<keyof Tables>();
    this.#engine = engine;
  }

  /** Resolves to false if this very release is there already. */
  add(listing: Listing, archive: Buffer, publisher: string): Promise<boolean> {
    const { name, version } = listing;
    return this.#db.transaction().execute(async (db) => {
      // One publisher at a time, as in SQLite. Ids then commit in order, which `releasesAfter` relies on.
      if (this.#engine === 'postgres') await sql`lock table market_packages in exclusive mode`.execute(db);
      const claim = await db.selectFrom('market_packages').select('owner').where('name', '=', name).executeTakeFirst();
      if (claim && claim.owner !== publisher) throw new Refusal('NameTaken', `${name} belongs to ${claim.owner}`);
      if (!claim) await db.insertInto('market_packages').values({ name, owner: publisher }).execute();

      const releases = db.selectFrom('market_releases');
      const old = await releases
        .select('listing')
        .where((row) => row.and({ name, version }))
        .executeTakeFirst();
      if (old && (JSON.parse(old.listing) as Listing).digest === listing.digest) return false;
      if (old)
        throw new Refusal('VersionExists', `${labelOf(listing)} is published and cannot change: raise the version`);

      const last = await releases.select('id').orderBy('id', 'desc').limit(1).executeTakeFirst();
      const row = { id: (last?.id ?? 0) + 1, name, version, downloads: 0, listing: JSON.stringify(listing) };
      await db.insertInto('market_releases').values(row).execute();
      await db.insertInto('market_archives').values({ id: row.id, bytes: archive }).execute();
      return true;
    });
  }

  /** Ids count from 1 with no gap, so these are all the releases but the first `count`. */
  async releasesAfter(count: number): Promise<Listing[]> {
    const rows = await this.#db
      .selectFrom('market_releases')
      .select('listing')
      .where('id', '>', count)
      .orderBy('id')
      .execute();
    return rows.map(({ listing }) => JSON.parse(listing) as Listing);
  }

  /** Gives a release's archive, and counts that. */
  async download({ name, version }: Listing): Promise<Uint8Array> {
    const { id } = await this.#db
      .updateTable('market_releases')
      .set((row) => ({ downloads: row('downloads', '+', 1) }))
      .where((row) => row.and({ name, version }))
      .returning('id')
      .executeTakeFirstOrThrow();
    return (await this.#db.selectFrom('market_archives').select('bytes').where('id', '=', id).executeTakeFirstOrThrow())
      .bytes;
  }

  async downloadsByVersion(name: string): Promise<Map<string, number>> {
    const rows = await this.#db
      .selectFrom('market_releases')
      .select(['version', 'downloads'])
      .where('name', '=', name)
      .execute();
    return new Map(rows.map(({ version, downloads }) => [version, downloads]));
  }

  async rate(name: string, rater: string, stars: number): Promise<void> {
    await this.#db
      .insertInto('market_ratings')
      .values({ name, rater, stars })
      .onConflict((conflict) => conflict.columns(['name', 'rater']).doUpdateSet({ stars }))
      .execute();
  }

  async starsBy(name: string, rater: string): Promise<number | null> {
    const ratings = this.#db.selectFrom('market_ratings').select('stars');
    return (await ratings.where((row) => row.and({ name, rater })).executeTakeFirst())?.stars ?? null;
  }

  async standingsOf(names: readonly string[]): Promise<Map<string, Standing>> {
    if (names.length === 0) return new Map();
    const total = (table: keyof Tables, term: string): RawBuilder<number> =>
      sql<number>`(select cast(coalesce(sum(${sql.raw(term)}), 0) as bigint) from ${sql.table(table)} where name = p.name)`;
    const rows = await this.#db
      .selectFrom('market_packages as p')
      .select(['name', 'owner', total('market_releases', 'downloads').as('downloads')])
      .select([total('market_ratings', 'stars').as('stars'), total('market_ratings', '1').as('raters')])
      .where('name', 'in', names)
      .execute();
    return new Map(
      rows.map(({ name, stars, raters, ...rest }) => [name, { ...rest, rating: ratingOf(stars, raters) }]),
    );
  }
}

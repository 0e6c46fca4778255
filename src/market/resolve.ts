import semver from 'semver';
import type { Release } from '../api/market.ts';
import { labelOf, newestFirst } from './manifest.ts';
import { Refusal } from './refusal.ts';

/** Choosing versions is NP-complete, so a hopeless search must be cut short. */
const MAX_ATTEMPTS = 10_000;

/** Every known release of a package, in any order. */
export type Releases<R extends Release> = (name: string) => Promise<readonly R[]>;

interface Need {
  readonly name: string;
  readonly range: string;
  readonly by: string;
}

const needsOf = (release: Release): Need[] =>
  Object.entries(release.dependencies).map(([name, range]) => ({ name, range, by: labelOf(release) }));

const phrase = ({ by, name, range }: Need): string => `${by} needs ${name}@${range}`;

/** The newest release in a range. With no range, a prerelease is taken only if there is nothing else. */
export function newest<R extends Pick<Release, 'version'>>(releases: readonly R[], range?: string): R | undefined {
  const sorted = releases.toSorted(newestFirst);
  const found = sorted.find(({ version }) => semver.satisfies(version, range ?? '*'));
  return range === undefined ? (found ?? sorted[0]) : found;
}

/** Dependencies before their dependents. */
function ordered<R extends Release>(root: R, chosen: ReadonlyMap<string, R>): R[] | Refusal {
  const done = new Set<R>();
  function visit(release: R, path: readonly R[]): Refusal | undefined {
    if (done.has(release)) return undefined;
    if (path.includes(release)) {
      return new Refusal('DependencyCycle', [...path.slice(path.indexOf(release)), release].map(labelOf).join(' -> '));
    }
    for (const { name } of needsOf(release)) {
      const cycle = visit(chosen.get(name) as R, [...path, release]);
      if (cycle) return cycle;
    }
    done.add(release);
    return undefined;
  }
  return visit(root, []) ?? [...done];
}

/**
 * Picks one version of each package that `root` needs, in the order to install them. An installed version is kept if
 * it fits, and otherwise the newest that does is taken. Installed packages that the result leaves alone stay satisfied.
 */
export async function resolve<R extends Release>(
  root: R,
  releasesOf: Releases<R>,
  installed: readonly R[] = [],
): Promise<R[]> {
  const chosen = new Map([[root.name, root]]);
  const offers = new Map<string, readonly R[]>();
  let attempts = 0;
  let firstRefusal: Refusal | undefined;

  const fail = (refusal: Refusal): undefined => void (firstRefusal ??= refusal);
  const fits = (need: Need): boolean => {
    const release = chosen.get(need.name);
    return !release || semver.satisfies(release.version, need.range);
  };

  function conflict(name: string, needs: readonly Need[], known: readonly Release[]): Refusal {
    const demands = needs
      .filter((need) => need.name === name)
      .map(phrase)
      .join(', and ');
    if (known.length === 0) return new Refusal('MissingPackage', `${demands}, which was not found`);
    const versions = new Set(known.slice(0, 10).map(({ version }) => version));
    return new Refusal('VersionConflict', `${demands}; on offer: ${[...versions].join(', ')}`);
  }

  /** The installed version comes first, and others are looked up only if it will not do. */
  async function* candidates(name: string): AsyncGenerator<R> {
    const present = installed.filter((release) => release.name === name);
    yield* present;
    if (!offers.has(name)) offers.set(name, [...present, ...(await releasesOf(name)).toSorted(newestFirst)]);
    yield* (offers.get(name) ?? []).filter(({ version }) => version !== present[0]?.version);
  }

  function finish(needs: readonly Need[]): R[] | undefined {
    const bystanders = installed.filter(({ name }) => !chosen.has(name)).flatMap(needsOf);
    const broken = bystanders.find((need) => !fits(need));
    if (broken) {
      const need = { ...broken, by: `the installed ${broken.by}` };
      return fail(conflict(broken.name, [...needs, need], offers.get(broken.name) ?? [root]));
    }
    const result = ordered(root, chosen);
    return result instanceof Refusal ? fail(result) : result;
  }

  async function search(needs: readonly Need[], next: number): Promise<R[] | undefined> {
    const name = needs[next]?.name;
    if (name === undefined) return finish(needs);
    if (chosen.has(name)) return search(needs, next + 1);
    const ranges = needs.filter((need) => need.name === name).map(({ range }) => range);
    for await (const release of candidates(name)) {
      if (++attempts > MAX_ATTEMPTS) {
        throw firstRefusal ?? new Refusal('TooLarge', `${labelOf(root)} has too many dependencies to resolve`);
      }
      if (!ranges.every((range) => semver.satisfies(release.version, range))) continue;
      const found = await choose(release, needs, next + 1);
      if (found) return found;
    }
    return fail(conflict(name, needs, offers.get(name) ?? []));
  }

  async function choose(release: R, needs: readonly Need[], next: number): Promise<R[] | undefined> {
    chosen.set(release.name, release);
    const own = needsOf(release);
    const all = [...needs, ...own];
    const unmet = own.find((need) => !fits(need));
    const found = unmet
      ? fail(conflict(unmet.name, all, offers.get(unmet.name) ?? [chosen.get(unmet.name) as R]))
      : await search(all, next);
    if (!found) chosen.delete(release.name);
    return found;
  }

  const found = await choose(root, [], 0);
  if (!found) throw firstRefusal as Refusal;
  return found;
}

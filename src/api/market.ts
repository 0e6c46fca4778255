// The documents that the gateway serves under /market.

/** All that resolving needs to know of one version of a package. */
export interface Release {
  readonly name: string;
  readonly version: string;
  /** Ranges, by package. */
  readonly dependencies: Readonly<Record<string, string>>;
  readonly digest: string;
}

interface ListedSkill {
  readonly id: string;
  readonly kind: string;
  readonly description: string;
}

export interface Rating {
  readonly average: number | null;
  readonly count: number;
}

/** One release, as it was published. */
export interface Listing extends Release {
  readonly description: string;
  readonly skills: readonly ListedSkill[];
  /** The signer's fingerprint. */
  readonly key: string;
  readonly size: number;
  readonly publishedAt: string;
}

/** A package, described by its newest release. */
export interface Summary extends Listing {
  readonly owner: string;
  readonly downloads: number;
  readonly rating: Rating;
}

export interface Detail extends Summary {
  readonly myRating: number | null;
  /** Packages whose newest release depends on this one. */
  readonly dependents: readonly { readonly name: string; readonly version: string; readonly range: string }[];
  readonly versions: readonly (Omit<Listing, 'skills' | 'description'> & { readonly downloads: number })[];
}

export interface SearchPage {
  readonly packages: readonly Summary[];
  readonly total: number;
  readonly cursor?: string;
}

export interface Edge {
  /** `name@version`, as is `to`. */
  readonly from: string;
  readonly name: string;
  readonly range: string;
  readonly to: string | null;
}

export interface Graph {
  /** The first is the root. */
  readonly nodes: readonly Pick<Release, 'name' | 'version'>[];
  readonly edges: readonly Edge[];
  /** Why the root cannot be installed. */
  readonly problem?: string;
}

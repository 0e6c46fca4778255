import { z } from 'zod';
import type { JsonObject } from '../api/json.ts';
import type { Release } from '../api/market.ts';
import { GROUP } from '../api/names.ts';
import { descriptorSchema, type PackagedResource } from './manifest.ts';
import type { Package } from './package.ts';

/** Names a resource's package. */
export const PACKAGE_LABEL = `${GROUP}/package`;
/** The rest of what is known of it. The resources are the only record of an install, so none can go stale. */
const RELEASE_ANNOTATION = `${GROUP}/package-release`;

const recordSchema = descriptorSchema
  .pick({ version: true, dependencies: true })
  .extend({ digest: z.string(), resources: z.int() });

/** A Skill or a SkillChain, in a cluster or a folder. */
export interface Placed {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly labels?: Readonly<Record<string, string>>;
    readonly annotations?: Readonly<Record<string, string>>;
  };
  readonly spec: JsonObject;
}

export const ownerOf = ({ metadata }: Placed): string | undefined => metadata.labels?.[PACKAGE_LABEL];

/** As kubectl spells it. */
export const addressOf = ({ kind, metadata }: Placed): string => `${kind.toLowerCase()}/${metadata.name}`;

/** A package's resource as it is installed. */
export function stamped(resource: PackagedResource, owner: Package, namespace: string): Placed {
  const { name, version, dependencies, digest } = owner;
  const record = { version, dependencies, digest, resources: owner.resources.length };
  const { metadata } = resource;
  return {
    ...resource,
    metadata: {
      name: metadata.name,
      namespace,
      labels: { ...metadata.labels, [PACKAGE_LABEL]: name },
      annotations: { ...metadata.annotations, [RELEASE_ANNOTATION]: JSON.stringify(record) },
    },
  };
}

/** The release that a resource came from, if it says so legibly. */
export function releaseIn(resource: Placed): (Release & { readonly resources: number }) | undefined {
  const name = ownerOf(resource);
  try {
    const record = recordSchema.parse(JSON.parse(resource.metadata.annotations?.[RELEASE_ANNOTATION] ?? ''));
    return name === undefined ? undefined : { name, ...record };
  } catch {
    return undefined;
  }
}

/** A release that lacks some of its resources, say after an install was killed, does not count. */
export function installedAmong(resources: readonly Placed[]): Release[] {
  const releases = resources.flatMap((resource) => releaseIn(resource) ?? []);
  const groups = Map.groupBy(releases, ({ digest }) => digest).values();
  return [...groups].flatMap((group) => (group.length === group[0]?.resources ? [group[0]] : []));
}

import type { Logger } from 'pino';
import { LABELS, OBJECTS } from '../../api/names.ts';
import type { Kind } from '../../api/resources.ts';
import type { KubeClient } from '../../kube/client.ts';
import { SERVICE_NAME_LABEL, TYPES, type ConfigMap, type EndpointSlice, type ObjectType } from '../../kube/objects.ts';
import { WatchCache } from '../../kube/watch-cache.ts';
import { CLAIMS_LABEL } from '../policy/claims.ts';
import {
  ownerOf,
  type ControllerRevision,
  type Deployment,
  type Manifest,
  type NetworkPolicy,
  type Pod,
  type Service,
  type Stored,
} from '../objects.ts';
import type { SkillRepair } from '../repairs/objects.ts';

/** One term as leader. Every request through `client` fails once `signal` aborts. */
export interface Term {
  readonly client: KubeClient;
  readonly signal: AbortSignal;
  readonly log: Logger;
}

/** Indexed by the uid of the resource that owns each object. */
export type ChildCache<T extends Manifest> = WatchCache<T, 'owner'>;

/** All that the controller knows of the cluster. */
export interface Caches {
  readonly resources: Readonly<Record<Kind, WatchCache<Stored>>>;
  readonly children: {
    readonly ControllerRevision: ChildCache<ControllerRevision>;
    readonly Deployment: ChildCache<Deployment>;
    readonly NetworkPolicy: ChildCache<NetworkPolicy>;
    readonly SkillRepair: ChildCache<SkillRepair>;
    /** Other people's too, since an endpoint may name one. */
    readonly Service: ChildCache<Service>;
  };
  /** Indexed by `namespace/revision`. */
  readonly pods: WatchCache<Pod, 'revision'>;
  readonly shards: WatchCache<ConfigMap>;
  readonly claims: WatchCache<ConfigMap>;
  readonly gateways: WatchCache<EndpointSlice>;
}

/** The kinds that `openCaches` lists in each watched namespace. */
export const WATCHED_TYPES: readonly ObjectType[] = [
  TYPES.Skill,
  TYPES.SkillChain,
  TYPES.SkillGrant,
  TYPES.ControllerRevision,
  TYPES.Deployment,
  TYPES.NetworkPolicy,
  TYPES.SkillRepair,
  TYPES.Service,
  TYPES.Pod,
];

const ownersOf = (object: Manifest): string[] => [ownerOf(object)?.uid ?? []].flat();

/** Drift is read from the managed fields of our own objects. */
function keepingOurFields<T extends Manifest>(object: T): T {
  const { metadata } = object;
  return metadata.labels?.[LABELS.revision]
    ? object
    : { ...object, metadata: { ...metadata, managedFields: undefined } };
}

/** `watched` lists the namespaces of skills, or is empty for all of them. */
export function openCaches({ client, signal, log }: Term, home: string, watched: readonly string[]): Caches {
  const everywhere = { namespaces: watched.length > 0 ? [...watched, home] : [], signal, log };
  const atHome = { namespaces: [home], signal, log };
  const children = <T extends Manifest>(type: ObjectType, labelSelector?: string): ChildCache<T> =>
    new WatchCache<T, 'owner'>(client, type, {
      ...everywhere,
      labelSelector,
      indexes: { owner: ownersOf },
      transform: keepingOurFields,
    });
  return {
    resources: {
      Skill: new WatchCache(client, TYPES.Skill, everywhere),
      SkillChain: new WatchCache(client, TYPES.SkillChain, everywhere),
      SkillGrant: new WatchCache(client, TYPES.SkillGrant, everywhere),
    },
    children: {
      ControllerRevision: children(TYPES.ControllerRevision, LABELS.revision),
      Deployment: children(TYPES.Deployment, LABELS.revision),
      NetworkPolicy: children(TYPES.NetworkPolicy, LABELS.revision),
      SkillRepair: children(TYPES.SkillRepair, LABELS.revision),
      Service: children(TYPES.Service),
    },
    pods: new WatchCache<Pod, 'revision'>(client, TYPES.Pod, {
      ...everywhere,
      labelSelector: LABELS.revision,
      indexes: { revision: ({ metadata }) => [`${metadata.namespace}/${metadata.labels?.[LABELS.revision]}`] },
      transform: ({ apiVersion, kind, metadata, status }) => ({
        apiVersion,
        kind,
        status,
        metadata: { ...metadata, annotations: undefined, managedFields: undefined },
      }),
    }),
    shards: new WatchCache(client, TYPES.ConfigMap, { ...atHome, labelSelector: `${LABELS.registry}=true` }),
    claims: new WatchCache(client, TYPES.ConfigMap, { ...atHome, labelSelector: `${CLAIMS_LABEL}=true` }),
    gateways: new WatchCache(client, TYPES.EndpointSlice, {
      ...atHome,
      labelSelector: `${SERVICE_NAME_LABEL}=${OBJECTS.internalService}`,
    }),
  };
}

export async function allSynced({ resources, children, ...others }: Caches): Promise<void> {
  await Promise.all([resources, children, others].flatMap((group) => Object.values(group)).map(({ synced }) => synced));
}

import { API_VERSION } from '../api/names.ts';

/** Objects as they are on the wire. The client library's models rename fields and hold times as `Date`s. */
export interface ObjectType {
  readonly apiVersion: string;
  readonly kind: string;
}

export interface OwnerReference extends ObjectType {
  readonly name: string;
  readonly uid: string;
  readonly controller?: boolean;
  readonly blockOwnerDeletion?: boolean;
}

export interface ObjectMeta {
  readonly name: string;
  readonly namespace?: string;
  readonly uid?: string;
  readonly resourceVersion?: string;
  readonly generation?: number;
  readonly creationTimestamp?: string;
  readonly deletionTimestamp?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
  readonly ownerReferences?: readonly OwnerReference[];
  readonly managedFields?: readonly unknown[];
}

export interface KubeObject extends ObjectType {
  readonly metadata: ObjectMeta;
}

export interface ConfigMap extends KubeObject {
  readonly data?: Readonly<Record<string, string>>;
}

export interface Secret extends KubeObject {
  /** In base64. */
  readonly data?: Readonly<Record<string, string>>;
}

export interface EndpointSlice extends KubeObject {
  readonly addressType: 'IPv4' | 'IPv6' | 'FQDN';
  readonly ports?: readonly { readonly name?: string; readonly port?: number }[] | null;
  readonly endpoints?:
    | readonly {
        readonly addresses: readonly string[];
        readonly conditions?: { readonly ready?: boolean; readonly serving?: boolean; readonly terminating?: boolean };
        readonly targetRef?: { readonly name?: string; readonly uid?: string };
      }[]
    | null;
}

export const TYPES = {
  ConfigMap: { apiVersion: 'v1', kind: 'ConfigMap' },
  Pod: { apiVersion: 'v1', kind: 'Pod' },
  Secret: { apiVersion: 'v1', kind: 'Secret' },
  Service: { apiVersion: 'v1', kind: 'Service' },
  ControllerRevision: { apiVersion: 'apps/v1', kind: 'ControllerRevision' },
  Deployment: { apiVersion: 'apps/v1', kind: 'Deployment' },
  Lease: { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' },
  EndpointSlice: { apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice' },
  Event: { apiVersion: 'events.k8s.io/v1', kind: 'Event' },
  NetworkPolicy: { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy' },
  Skill: { apiVersion: API_VERSION, kind: 'Skill' },
  SkillChain: { apiVersion: API_VERSION, kind: 'SkillChain' },
  SkillGrant: { apiVersion: API_VERSION, kind: 'SkillGrant' },
  SkillRepair: { apiVersion: API_VERSION, kind: 'SkillRepair' },
} as const satisfies Record<string, ObjectType>;

/** The label that ties an EndpointSlice to its Service. */
export const SERVICE_NAME_LABEL = 'kubernetes.io/service-name';

/** Every kind that Skillgate touches has a regular plural, which saves a round of discovery. */
export function pathOf({ apiVersion, kind }: ObjectType, namespace?: string, name?: string): string {
  const root = apiVersion.includes('/') ? '/apis' : '/api';
  const scope = namespace === undefined ? '' : `/namespaces/${segment(namespace)}`;
  const plural = `${kind.toLowerCase().replace(/y$/, 'ie')}s`;
  return `${root}/${apiVersion}${scope}/${plural}${name === undefined ? '' : `/${segment(name)}`}`;
}

/** Names come from users' manifests, and these three would address the collection or its parent. */
function segment(name: string): string {
  if (['', '.', '..'].includes(name)) throw new Error(`"${name}" is not the name of a Kubernetes object`);
  return encodeURIComponent(name);
}

/** The API server refuses a MicroTime that has fewer than six fractional digits. */
export function microTime(): string {
  return new Date().toISOString().replace('Z', '000Z');
}

export function secretValues(secret: Secret | undefined): Map<string, string> {
  const entries = Object.entries(secret?.data ?? {});
  return new Map(entries.map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));
}

/** The endpoints that take new requests, such as `http://10.0.0.5:8080`, on the slice's first port. */
export function readyOrigins({ addressType, ports, endpoints }: EndpointSlice): string[] {
  const port = ports?.[0]?.port;
  if (port === undefined || addressType === 'FQDN') return [];
  // Kubernetes defines an absent `ready` as true, and gives no meaning to an endpoint's further addresses.
  return (endpoints ?? [])
    .filter(({ conditions }) => conditions?.ready !== false && !conditions?.terminating)
    .map(({ addresses: [address] }) => `http://${addressType === 'IPv6' ? `[${address}]` : address}:${port}`);
}

import type { JsonObject } from '../api/json.ts';
import type { Kind } from '../api/resources.ts';
import type { SkillStatus } from '../api/status.ts';
import type { KubeObject, ObjectMeta, OwnerReference } from '../kube/objects.ts';

/** An object in a namespace. Below are the parts of each kind that the controller reads and writes. */
export interface Manifest extends KubeObject {
  readonly metadata: ObjectMeta & { readonly namespace: string };
}

/** A Skill, SkillChain or SkillGrant as it is stored, with a spec that has not been checked yet. */
export interface Stored extends Manifest {
  readonly kind: Kind;
  readonly spec?: JsonObject;
  readonly status?: SkillStatus;
}

export interface ControllerRevision extends Manifest {
  readonly revision: number;
  readonly data: JsonObject;
}

export interface Service extends Manifest {
  readonly spec: {
    readonly type?: string;
    readonly selector?: Readonly<Record<string, string>>;
    readonly ports?: readonly { name?: string; port: number; targetPort?: number }[];
  };
}

export interface NetworkPolicy extends Manifest {
  readonly spec: JsonObject;
}

interface ObjectCondition {
  readonly type: string;
  readonly status: string;
  readonly reason?: string;
  readonly message?: string;
}

export interface Deployment extends Manifest {
  readonly spec: { readonly replicas: number; readonly selector: JsonObject; readonly template: JsonObject };
  readonly status?: {
    readonly replicas?: number;
    readonly readyReplicas?: number;
    readonly conditions?: readonly ObjectCondition[];
  };
}

interface ContainerState {
  readonly waiting?: { readonly reason?: string; readonly message?: string };
  readonly terminated?: { readonly reason?: string; readonly exitCode?: number; readonly finishedAt?: string };
}

export interface ContainerStatus {
  readonly name: string;
  readonly ready?: boolean;
  readonly image?: string;
  readonly imageID?: string;
  readonly state?: ContainerState;
  readonly lastState?: ContainerState;
}

export interface Pod extends Manifest {
  readonly status?: {
    readonly conditions?: readonly ObjectCondition[];
    readonly containerStatuses?: readonly ContainerStatus[];
    readonly initContainerStatuses?: readonly ContainerStatus[];
  };
}

export function ownerOf(object: Manifest): OwnerReference | undefined {
  return object.metadata.ownerReferences?.find(({ controller }) => controller);
}

import { objectAt, objectsIn } from '../resources/merge.ts';
import type { ContainerStatus, Deployment, Pod } from '../objects.ts';
import { CONTAINER_NAME } from '../resources/pod.ts';
import type { Trouble } from '../trouble.ts';

const PULL_FAILURES = new Set(['ErrImagePull', 'ImagePullBackOff', 'ErrImageNeverPull', 'InvalidImageName']);
const START_FAILURES = new Set(['CreateContainerConfigError', 'CreateContainerError', 'RunContainerError']);

/** What one revision's pods are doing. */
export interface PodHealth {
  /** What the Deployment asks for, once there is one. */
  readonly wanted?: number;
  readonly replicas: number;
  readonly ready: number;
  /** Something that waiting alone is unlikely to cure. */
  readonly trouble?: Trouble;
  /** What pods that are still being created may be waiting for. */
  readonly mounts: readonly string[];
  /** The images that ready pods run. */
  readonly digests: readonly string[];
}

// The kubelet goes round several states for one cause. Each cause has one wording, or status would change as often.
function containerTrouble({ name, ready, state, lastState, image }: ContainerStatus): Trouble | undefined {
  const { reason = '', message = reason } = state?.waiting ?? {};
  if (PULL_FAILURES.has(reason)) {
    return {
      reason: 'ImagePullBackOff',
      message: `The image ${image} of container ${name} cannot be pulled. Check its name and the pull secrets.`,
    };
  }
  if (START_FAILURES.has(reason)) {
    return {
      reason,
      message: `Container ${name} cannot start: ${message}. It starts by itself once that is put right.`,
    };
  }
  const exit = state?.terminated ?? lastState?.terminated;
  if (ready || !exit || (exit.exitCode === 0 && !lastState?.terminated)) return undefined;
  if (exit.reason === 'OOMKilled') {
    return { reason: 'OOMKilled', message: `Container ${name} ran out of memory. Raise its memory limit.` };
  }
  return {
    reason: 'CrashLoopBackOff',
    message: `Container ${name} exits with code ${exit.exitCode}. See why with kubectl logs --previous.`,
  };
}

function podTrouble({ status }: Pod): Trouble | undefined {
  const unplaced = status?.conditions?.find(({ reason }) => reason === 'Unschedulable');
  if (unplaced) return { reason: 'Unschedulable', message: `No node can take the pod: ${unplaced.message}` };
  const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  return containers.map(containerTrouble).find(Boolean);
}

function creationTrouble(deployment: Deployment | undefined): Trouble | undefined {
  const failure = deployment?.status?.conditions?.find(
    ({ type, status }) => type === 'ReplicaFailure' && status === 'True',
  );
  return failure && { reason: 'PodsRefused', message: `Pods cannot be created: ${failure.message}` };
}

/** A pod's status does not say which volume is holding it up, so name those that can. */
function mountsOf(deployment: Deployment | undefined): string[] {
  return objectsIn(objectAt(deployment?.spec.template, 'spec').volumes).flatMap((volume) =>
    Object.entries({ Secret: objectAt(volume, 'secret').secretName, ConfigMap: objectAt(volume, 'configMap').name })
      .filter((pair): pair is [string, string] => typeof pair[1] === 'string')
      .map((pair) => pair.join(' ')),
  );
}

export function podHealthOf(deployment: Deployment | undefined, pods: readonly Pod[]): PodHealth {
  const living = pods
    .filter(({ metadata }) => metadata.deletionTimestamp === undefined)
    .sort((a, b) => a.metadata.name.localeCompare(b.metadata.name));
  const digests = living
    .flatMap(({ status }) => status?.containerStatuses ?? [])
    .flatMap(({ name, ready, imageID }) => (name === CONTAINER_NAME && ready && imageID ? [imageID] : []))
    // Container runtimes differ in what they put before the digest.
    .map((imageId) => imageId.slice(imageId.lastIndexOf('@') + 1));
  return {
    wanted: deployment?.spec.replicas,
    replicas: deployment?.status?.replicas ?? 0,
    ready: deployment?.status?.readyReplicas ?? 0,
    trouble: creationTrouble(deployment) ?? living.map(podTrouble).find(Boolean),
    mounts: mountsOf(deployment),
    digests: [...new Set(digests)].sort(),
  };
}

import { expect } from 'vitest';
import { PATIENTLY, type Namespace } from '../support/kubectl.ts';

/** A container's first process cannot be killed from inside it, so pods that are to be killed get this. */
export const KILLABLE = { spec: { shareProcessNamespace: true } };

const KILL_NODE = 'for p in /proc/[0-9]*; do case $(readlink $p/exe) in */node) kill -9 ${p#/proc/};; esac; done';
const KILLED = 128 + 9;

export const restartsOf = (pod: any): number => pod.status.containerStatuses[0].restartCount;

/** `kill -9`, where deleting the pod would give it notice. */
export async function kill(namespace: Namespace, pod: any): Promise<void> {
  // The shell may end with its container. `revived` tells whether the blow landed.
  await namespace.kubectl('exec', pod.metadata.name, '--', 'sh', '-c', KILL_NODE).catch((error) => {
    if (error.code !== KILLED) throw error;
  });
}

export function revived(namespace: Namespace, pod: any): Promise<void> {
  return expect
    .poll(async () => (await namespace.get(`pod/${pod.metadata.name}`)).status.containerStatuses[0], PATIENTLY)
    .toMatchObject({ ready: true, restartCount: restartsOf(pod) + 1, lastState: { terminated: { exitCode: KILLED } } });
}

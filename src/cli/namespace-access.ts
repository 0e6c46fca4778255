import { pause } from '../kube/backoff.ts';
import type { KubeClient } from '../kube/client.ts';
import { hasStatus } from '../kube/error.ts';
import { pathOf, type ObjectType } from '../kube/objects.ts';

const ASK_AGAIN_MS = 2000;

/**
 * Whether the API server forbids listing any of these kinds in a namespace, as it does once the namespace, or
 * Skillgate's RoleBinding in it, is deleted. It asks until it has an answer: an outage must not pass for a refusal.
 */
export async function isClosed(
  client: KubeClient,
  namespace: string,
  types: readonly ObjectType[],
  signal: AbortSignal,
): Promise<boolean> {
  while (!signal.aborted) {
    try {
      for (const type of types) {
        await client.until(signal).request({ method: 'GET', path: pathOf(type, namespace), query: { limit: 1 } });
      }
      return false;
    } catch (error) {
      if (hasStatus(error, 403)) return true;
      await pause(ASK_AGAIN_MS, signal);
    }
  }
  return false;
}

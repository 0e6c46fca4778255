import { setTimeout as sleep } from 'node:timers/promises';
import { Namespace, run, setting, WAIT_SECONDS } from './kubectl.ts';

/** Skillgate's own namespace. */
export const system = new Namespace('skillgate-e2e');

export const GATEWAY_URL = `http://skillgate-gateway.${system.name}`;

/** Helm arguments for two of everything, on the suite's PostgreSQL. */
export const HIGHLY_AVAILABLE = '--values=charts/skillgate/values-ha.yaml';

export const helm = (...args: string[]): Promise<string> => run('helm', ['--namespace', system.name, ...args]);

export const podsOf = (component: 'gateway' | 'controller'): Promise<any[]> =>
  system.pods(`app.kubernetes.io/component=${component}`);

/** A gateway pod's own address. */
export const originOf = (pod: any): string => `http://${pod.status.podIP}:8080`;

export const gatewayOrigins = async (): Promise<string[]> => (await podsOf('gateway')).map(originOf);

export function splitImage(image: string): { repository: string; tag: string } {
  const colon = image.lastIndexOf(':');
  if (colon <= image.lastIndexOf('/')) throw new Error(`The image ${image} needs a tag.`);
  return { repository: image.slice(0, colon), tag: image.slice(colon + 1) };
}

/**
 * Brings the release to the default values plus `args`, and waits until only its new pods are left.
 * Each test file asks for the install that it needs, so files run alone and in any order.
 */
export async function install(...args: string[]): Promise<void> {
  const { repository, tag } = splitImage(setting('SKILLGATE_IMAGE'));
  const image = `--set-string=image.repository=${repository},image.tag=${tag}`;
  await helm('upgrade', '--install', '--reset-values', 'skillgate', 'charts/skillgate', image, ...args);
  await Promise.all([rolledOut('gateway'), rolledOut('controller')]);
}

export async function rolledOut(component: 'gateway' | 'controller'): Promise<void> {
  await system.kubectl('rollout', 'status', `deployment/skillgate-${component}`, `--timeout=${WAIT_SECONDS}s`);
  const deadline = Date.now() + WAIT_SECONDS * 1000;
  while ((await podsOf(component)).some((pod) => pod.metadata.deletionTimestamp)) {
    if (Date.now() > deadline) throw new Error(`An old ${component} pod is still draining.`);
    await sleep(250);
  }
}

export async function leader(): Promise<string> {
  return (await system.get('lease/skillgate-controller')).spec.holderIdentity;
}

/** What one pod of the component gives Prometheus. */
export async function metricsOf(component: 'gateway' | 'controller'): Promise<string> {
  const [{ metadata }] = await podsOf(component);
  return system.kubectl('get', `--raw=/api/v1/namespaces/${system.name}/pods/${metadata.name}:9090/proxy/metrics`);
}

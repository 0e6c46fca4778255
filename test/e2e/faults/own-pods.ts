import { expect } from 'vitest';
import { namesOf } from '../support/kubectl.ts';
import { leader, podsOf, rolledOut, system } from '../support/release.ts';
import { KILLABLE, restartsOf } from './kill.ts';

const COMPONENTS = ['gateway', 'controller'];

export async function leadingPod() {
  const holder = await leader();
  return (await podsOf('controller')).find(({ metadata }) => holder.startsWith(`${metadata.name}_`));
}

/** Kubernetes waits ever longer to restart a container that has died before. */
export const freshGateway = async () => (await podsOf('gateway')).toSorted((a, b) => restartsOf(a) - restartsOf(b))[0];

export async function replacingEveryPod(change) {
  const ownPods = async () => namesOf((await Promise.all(COMPONENTS.map(podsOf))).flat());
  const before = await ownPods();
  await change();
  expect((await ownPods()).filter((name) => !before.includes(name))).toHaveLength(4);
}

/** A template's change, as `kubectl rollout restart` makes. The first also lets the pods be killed. */
export async function restart() {
  for (const name of COMPONENTS) await system.patch(`deployment/skillgate-${name}`, { spec: { template: KILLABLE } });
  await Promise.all(COMPONENTS.map(rolledOut));
}

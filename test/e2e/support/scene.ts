import { afterAll, beforeAll, beforeEach } from 'vitest';
import { Agent } from './agent.ts';
import { Namespace } from './kubectl.ts';
import { install, system } from './release.ts';

export interface Scene {
  namespace: Namespace;
  agent: Agent;
}

/**
 * Gives a test file a namespace with an agent in it, on an install with the given Helm arguments.
 * A family of ids belongs to one namespace for good, so each file uses a domain of its own.
 */
export function scene(name: string, ...helmArgs: string[]): Scene {
  const namespace = new Namespace(name);
  const agent = new Agent(namespace);

  beforeAll(async () => {
    await namespace.create();
    await Promise.all([install(...helmArgs), agent.start()]);
  });

  beforeEach(({ onTestFailed }) =>
    onTestFailed(async () => {
      console.log(await namespace.kubectl('get', 'skills,skillchains,skillgrants,pods'));
      console.log(await system.kubectl('logs', '--selector=app.kubernetes.io/name=skillgate', '--prefix', '--tail=20'));
    }),
  );

  afterAll(async () => {
    agent.stop();
    await namespace.remove();
  });

  return { namespace, agent };
}

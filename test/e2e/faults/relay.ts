import { system } from '../support/release.ts';
import { server } from '../support/resources.ts';

/** An API server's certificate covers this bare name, which pods look up in their own namespace. */
const NAME = 'kubernetes';

const env = JSON.stringify([
  { name: 'KUBERNETES_SERVICE_HOST', value: NAME },
  { name: 'KUBERNETES_SERVICE_PORT', value: '443' },
]);

/** Helm arguments that send Skillgate's own pods, and nothing else, through the relay. */
export const THROUGH_RELAY = [`--set-json=gateway.env=${env}`, `--set-json=controller.env=${env}`];

/** It stays until the suite ends, since those pods need it until the next install has replaced them. */
export async function startRelay(): Promise<void> {
  await system.apply(...server(NAME, 'api-relay.mjs', 443));
  await system.waitFor('Ready', `pod/${NAME}`);
}

export async function withoutApiServer(meanwhile: () => Promise<void>): Promise<void> {
  const signal = (name: string) => system.kubectl('exec', NAME, '--', 'sh', '-c', `kill -${name} 1`);
  await signal('USR2');
  await meanwhile().finally(() => signal('HUP'));
}

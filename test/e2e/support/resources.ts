import { readFileSync } from 'node:fs';
import { API_VERSION } from '../../../src/api/names.ts';
import { setting } from './kubectl.ts';

/** A command that runs a file of fixtures/ in any image that has Node. */
export function fixtureCommand(file: string): string[] {
  const source = readFileSync(new URL(`../fixtures/${file}`, import.meta.url), 'utf8');
  return ['node', '--input-type=module', '--eval', source];
}

export const resource = (kind: string, name: string, spec: object): any => ({
  apiVersion: API_VERSION,
  kind,
  metadata: { name },
  spec,
});

/** An object schema whose properties are all required, from their types: `shape({ n: 'integer' })`. */
export const shape = (types: Record<string, string>): object => ({
  type: 'object',
  required: Object.keys(types),
  properties: Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type }])),
});

/** A pure Skill that takes and returns any object, unless `spec` says otherwise. */
export const skill = (name: string, spec: object): any =>
  resource('Skill', name, {
    description: `The ${name} fixture.`,
    inputSchema: { type: 'object' },
    outputSchema: { type: 'object' },
    effects: 'none',
    ...spec,
  });

/** A Skill's `container`, which answers with `handler`: the source of `(input, headers) => output`. */
export const container = (handler: string, image: string = setting('SKILLGATE_IMAGE')): object => ({
  image,
  command: fixtureCommand('skill-server.mjs'),
  env: [{ name: 'HANDLER', value: handler }],
});

/** A Pod that runs a file of fixtures/ on `$PORT`, and its Service. */
export function server(name: string, fixture: string, port: number): object[] {
  const labels = { 'skillgate.dev/e2e-server': name };
  const main = {
    name,
    image: setting('SKILLGATE_IMAGE'),
    command: fixtureCommand(fixture),
    env: [{ name: 'PORT', value: '8080' }],
    readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1, timeoutSeconds: 5, failureThreshold: 10 },
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
  };
  const spec = {
    containers: [main],
    enableServiceLinks: false,
    terminationGracePeriodSeconds: 1,
    securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
  };
  const ports = [{ port, targetPort: 8080 }];
  return [
    { apiVersion: 'v1', kind: 'Pod', metadata: { name, labels }, spec },
    { apiVersion: 'v1', kind: 'Service', metadata: { name }, spec: { selector: labels, ports } },
  ];
}

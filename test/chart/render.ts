import { execFileSync } from 'node:child_process';
import { parseAllDocuments } from 'yaml';

export const CHART = 'charts/skillgate';

export function renderText(values: object = {}, ...args: string[]): string {
  const command = ['template', 'skillgate', CHART, '--namespace=gate', '--values=-', ...args];
  return execFileSync('helm', command, { input: JSON.stringify(values), encoding: 'utf8', stdio: 'pipe' });
}

export function objectsOf(text: string) {
  const all = parseAllDocuments(text).map((document) => document.toJS());
  const ofKind = (kind: string) => all.filter((object) => object.kind === kind);
  const find = (kind: string, name: string) => ofKind(kind).find((object) => object.metadata.name === name);
  const podOf = (component: string) => find('Deployment', `skillgate-${component}`).spec.template.spec;
  return { all, ofKind, find, podOf };
}

export const render = (values?: object, ...args: string[]) => objectsOf(renderText(values, ...args));

/** Turns on every feature of the chart. */
export const EVERYTHING = {
  repair: { model: { name: 'tiny', url: 'http://model.ai.svc/v1', existingSecret: 'model-key' } },
  image: { repository: 'example/skillgate', tag: '1.2', pullSecrets: ['pull'] },
  watchNamespaces: ['team-a', 'team-b'],
  skills: { allowedEndpoints: ['*.example.com'], reservedDomains: { finance: 'team-a' }, allowHostAccess: true },
  auth: { issuers: [{ issuer: 'https://login.example.com' }], requireSignatures: true },
  signing: { existingSecret: 'my-keys' },
  limits: { inputBytes: 100_000_000 },
  audit: { digestsOnly: true, retainPayloadDays: 30, postgres: { existingSecret: 'database' } },
  market: { enabled: true },
  gateway: { replicas: 3, env: [{ name: 'A', value: 'b' }], nodeSelector: { pool: 'edge' }, podLabels: { a: 'b' } },
  ingress: { enabled: true, host: 'skills.example.com', tlsSecret: 'tls', className: 'nginx' },
  tracing: { otlpEndpoint: 'http://collector.monitoring:4318' },
  monitoring: {
    prometheusPeers: [{ namespaceSelector: { matchLabels: { team: 'monitoring' } } }],
    serviceMonitor: { enabled: true, labels: { release: 'prometheus' } },
    prometheusRule: { enabled: true, labels: { release: 'prometheus' } },
    dashboard: { enabled: true },
  },
};

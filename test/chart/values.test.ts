import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { MAX_TIMEOUT_MS } from '../../src/api/contract-fields.ts';
import { CHART, EVERYTHING, objectsOf, render, renderText } from './render.ts';

const defaults = render();
const everything = render(EVERYTHING);

test('the chart passes helm lint', () => {
  expect(execFileSync('helm', ['lint', '--strict', CHART], { encoding: 'utf8' })).toContain('0 chart(s) failed');
});

test('it renders the same twice, and no key', () => {
  const text = renderText(EVERYTHING);
  expect(renderText(EVERYTHING)).toBe(text);
  expect([...objectsOf(text).ofKind('Secret'), ...defaults.ofKind('Secret')]).toEqual([]);
});

test.each([
  [{ gateway: { replicas: 2 } }, 'SQLite serves one gateway replica'],
  [{ gateway: { replica: 2 } }, 'replica'],
  [{ publicUrl: 'skills.example.com' }, 'publicUrl'],
  [{ repair: { model: { name: 'tiny' } } }, 'needs repair.model.url'],
  [{ ingress: { enabled: true } }, 'Set ingress.host'],
  [{ monitoring: { serviceMonitor: { enabled: true } } }, 'monitoring.prometheusPeers'],
  [{ monitoring: { prometheusPeers: [{}] } }, 'prometheusPeers'],
])('%j is refused by name', (values, message) => {
  expect(() => renderText(values)).toThrow(message);
});

test('SQLite gets one writer at a time, on a volume that outlives the release', () => {
  expect(defaults.find('Deployment', 'skillgate-gateway').spec).toMatchObject({
    replicas: 1,
    strategy: { type: 'Recreate' },
  });
  expect(defaults.podOf('gateway').volumes[0].persistentVolumeClaim.claimName).toBe('skillgate-audit');
  const kept = defaults.all.filter(({ metadata }) => metadata.annotations?.['helm.sh/resource-policy'] === 'keep');
  expect(kept).toEqual([...defaults.ofKind('PersistentVolumeClaim'), ...defaults.ofKind('CustomResourceDefinition')]);
});

test('an existing claim is used in place of a new one', () => {
  const { ofKind, podOf } = render({ audit: { volume: { existingClaim: 'mine' } } });
  expect(ofKind('PersistentVolumeClaim')).toEqual([]);
  expect(podOf('gateway').volumes[0].persistentVolumeClaim.claimName).toBe('mine');
});

test('values-ha.yaml rolls two replicas on PostgreSQL without dipping', () => {
  const { ofKind, podOf } = render({}, `--values=${CHART}/values-ha.yaml`);
  const spec = { replicas: 2, strategy: { rollingUpdate: { maxUnavailable: 0 } } };
  expect(ofKind('Deployment')).toMatchObject([{ spec }, { spec }]);
  expect(ofKind('PersistentVolumeClaim')).toEqual([]);
  expect(podOf('gateway').containers[0].env).toEqual([
    { name: 'SKILLGATE_DATABASE_URL', valueFrom: { secretKeyRef: { name: 'skillgate-database', key: 'url' } } },
  ]);
});

test('values become flags', () => {
  expect(everything.podOf('gateway').containers[0].args).toEqual(
    expect.arrayContaining([
      '--watch-namespace=team-b',
      '--signing-secret=my-keys',
      '--max-input-bytes=100000000',
      '--issuer={"issuer":"https://login.example.com"}',
      '--require-signatures',
      '--digests-only',
      '--public-url=https://skills.example.com',
    ]),
  );
  expect(everything.podOf('controller').containers[0].args).toEqual(
    expect.arrayContaining([
      '--image-pull-secret=pull',
      '--allow-endpoint=*.example.com',
      '--reserve-domain=finance=team-a',
      '--allow-host-access',
      '--metrics-peer={"namespaceSelector":{"matchLabels":{"team":"monitoring"}}}',
    ]),
  );
});

test.each(['gateway', 'controller'])('the %s command knows every flag that the chart gives it', (component) => {
  const [command, ...flags] = everything.podOf(component).containers[0].args;
  const help = execFileSync(process.execPath, ['src/cli/main.ts', command, '--help'], { encoding: 'utf8' });
  expect(help.match(/--[a-z-]+/g)).toEqual(expect.arrayContaining(flags.map((flag) => flag.split('=')[0])));
});

test('a stopping gateway outlasts the longest call', () => {
  const { terminationGracePeriodSeconds, containers } = defaults.podOf('gateway');
  const draining = terminationGracePeriodSeconds - containers[0].lifecycle.preStop.sleep.seconds;
  expect(draining * 1000).toBeGreaterThan(MAX_TIMEOUT_MS);
});

test('the market is hosted only when asked for', () => {
  expect(defaults.podOf('gateway').containers[0].args).not.toContain('--market');
  expect(everything.podOf('gateway').containers[0].args).toContain('--market');
});

test('payloads are kept unless a retention is set', () => {
  expect(defaults.podOf('gateway').containers[0].args.join(' ')).not.toContain('--retain');
  expect(everything.podOf('gateway').containers[0].args).toContain('--retain-payload-days=30');
});

import { expect, test } from 'vitest';
import { PROBLEMS } from '../../src/api/problem.ts';
import { EVERYTHING, render } from './render.ts';

const { find, ofKind, podOf } = render(EVERYTHING);
const alerts = find('PrometheusRule', 'skillgate-alerts').spec.groups.flatMap(({ rules }) => rules);

test('nothing needs the Prometheus Operator or Grafana by default', () => {
  expect(render().all.filter(({ metadata }) => metadata.labels['app.kubernetes.io/component'] === 'metrics')).toEqual(
    [],
  );
});

test('the ServiceMonitor leads to the metrics port of both components', () => {
  const { metadata, spec } = find('ServiceMonitor', 'skillgate-metrics');
  const services = ofKind('Service').filter((service) =>
    Object.entries(spec.selector.matchLabels).every(([name, value]) => service.metadata.labels[name] === value),
  );
  expect(metadata.labels).toMatchObject({ release: 'prometheus', 'app.kubernetes.io/name': 'skillgate' });
  expect(services.map((service) => service.spec.selector['app.kubernetes.io/component'])).toEqual([
    'controller',
    'gateway',
  ]);
  for (const {
    spec: { selector, ports },
  } of services) {
    expect(ports).toMatchObject([{ name: spec.endpoints[0].port }]);
    expect(podOf(selector['app.kubernetes.io/component']).containers[0].ports.map(({ name }) => name)).toContain(
      ports[0].targetPort,
    );
  }
});

test("alerts look at this install's metrics alone", () => {
  const selectors = alerts.flatMap(({ expr }) => expr.match(/\bskill(gate)?_\w+(\{[^}]*\})?/g));
  expect(selectors.filter((selector) => !selector.includes('{namespace="gate"'))).toEqual([]);
});

test("every failure that is not the caller's fault has an alert", () => {
  const outcomes = alerts.flatMap(({ expr }) => /outcome=~"(.*?)"/.exec(expr)?.[1].split('|') ?? []);
  const faults = Object.keys(PROBLEMS).filter((code) => PROBLEMS[code].blame !== 'caller');
  // That one has an alert on its cause.
  expect([...outcomes, 'audit_unavailable'].sort()).toEqual(faults.sort());
});

test('the dashboard is JSON in which every panel has a place and a query', () => {
  const { metadata, data } = find('ConfigMap', 'skillgate-dashboard');
  const { panels } = JSON.parse(data['skillgate.json']);
  expect(metadata.labels.grafana_dashboard).toBe('1');
  expect(panels.length).toBeGreaterThan(0);
  for (const panel of panels) {
    expect(panel).toMatchObject({ gridPos: { y: expect.any(Number) }, targets: [{ expr: expect.any(String) }] });
  }
});

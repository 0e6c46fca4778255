import { Registry } from 'prom-client';
import { expect, onTestFinished, test } from 'vitest';
import { PROBLEMS } from '../../src/api/problem.ts';
import { ControllerMetrics } from '../../src/controller/metrics.ts';
import { freePorts } from '../support/daemon.ts';
import { skill } from '../support/dev.ts';
import { entryFor, startReplica } from '../support/replica.ts';
import { startSkills } from '../support/skill-server.ts';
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
  expect(new Set([...outcomes, 'audit_unavailable'])).toEqual(new Set(faults));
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

test('every metric and label that an alert or the dashboard reads is really exported', async () => {
  const [skills, [metricsPort]] = await Promise.all([startSkills({ echo: () => ({}) }), freePorts(1)]);
  const gateway = await startReplica([entryFor(skill('echo', skills.endpoint('echo')))], { metricsPort });
  onTestFinished(() => gateway.stop().then(() => skills.close()));
  await gateway.call('echo');
  const controller = new Registry();
  Object.assign(new ControllerMetrics(controller), { resources: { Skill: new Map() } });
  const scraped = `${await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text()}\n${await controller.metrics()}`;

  const { panels, templating } = JSON.parse(find('ConfigMap', 'skillgate-dashboard').data['skillgate.json']);
  const queries = [...alerts, ...panels.flatMap(({ targets }) => targets), ...templating.list];
  const uses = queries.flatMap(({ expr, query = expr }) => {
    const grouped = [...query.matchAll(/by \((.*?)\)/g)].flatMap(([, names]) => names.split(', '));
    return [...query.matchAll(/(\w+)\{(.*?)\}/g)].flatMap(([, metric, matchers]) =>
      [...grouped, ...matchers.match(/\w+(?==)/g)].map((label) => ({ metric, label })),
    );
  });
  // Prometheus itself adds the namespace.
  const sampleOf = ({ metric, label }) =>
    new RegExp(label === 'namespace' ? `^${metric}[ {]` : `^${metric}\\{(.*,)?${label}=`, 'm');
  expect(uses).toContainEqual({ metric: 'skill_invoke_duration_seconds_bucket', label: 'le' });
  expect(uses.filter((use) => !sampleOf(use).test(scraped))).toEqual([]);
});

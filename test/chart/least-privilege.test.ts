import { expect, test } from 'vitest';
import { EVERYTHING, render } from './render.ts';

const defaults = render();
const everything = render(EVERYTHING);

/** Each rule bound to a component's ServiceAccount, with the namespace in which it holds. */
function rulesOf({ all }, component) {
  return all
    .filter(({ subjects }) => subjects?.some(({ name }) => name === `skillgate-${component}`))
    .flatMap(({ roleRef, metadata: { namespace } }) =>
      all
        .find(
          ({ kind, metadata }) =>
            kind === roleRef.kind && metadata.name === roleRef.name && metadata.namespace === namespace,
        )
        .rules.map((rule) => ({ ...rule, namespace })),
    );
}

test.each([defaults, everything])('the gateway can only read (%#)', (chart) => {
  expect(new Set(rulesOf(chart, 'gateway').flatMap(({ verbs }) => verbs))).toEqual(new Set(['get', 'list', 'watch']));
});

test.each(['gateway', 'controller'])("the %s reads no Secret but Skillgate's two", (component) => {
  const reads = rulesOf(defaults, component).filter(
    ({ resources, verbs }) => resources?.includes('secrets') && verbs.some((verb) => verb !== 'create'),
  );
  expect(reads).toMatchObject([{ namespace: 'gate', resourceNames: ['skillgate-internal', 'skillgate-signing'] }]);
});

test('the controller cannot write a spec', () => {
  const rules = rulesOf(defaults, 'controller').filter(({ resources }) => resources.includes('skills'));
  expect(rules.flatMap(({ verbs }) => verbs)).toEqual(['list', 'watch']);
});

test.each(['gateway', 'controller'])('with watchNamespaces, the %s has rights nowhere else', (component) => {
  const places = rulesOf(everything, component).map(({ namespace }) => namespace);
  expect(new Set(places)).toEqual(new Set(['gate', 'team-a', 'team-b']));
});

test('only admins can hand out grants, and no user can write status', () => {
  const resourcesOf = (role) =>
    defaults
      .ofKind('ClusterRole')
      .filter(({ metadata }) => metadata.labels[`rbac.authorization.k8s.io/aggregate-to-${role}`])
      .flatMap(({ rules }) => rules.flatMap(({ resources }) => resources));
  expect(resourcesOf('view')).toEqual(['skills', 'skills/scale', 'skillchains', 'skillrepairs']);
  expect(resourcesOf('edit')).toEqual(resourcesOf('view'));
  expect(resourcesOf('admin')).toEqual(['skillgrants']);
});

test('only the controller reaches the internal port, and only Prometheus the metrics', () => {
  const ingressOf = (chart, component) => chart.find('NetworkPolicy', `skillgate-${component}`).spec.ingress;
  const controller = defaults.find('Deployment', 'skillgate-controller').spec.selector;
  const gateway = [{ ports: [{ port: 8080 }] }, { ports: [{ port: 8081 }], from: [{ podSelector: controller }] }];
  const metrics = { ports: [{ port: 9090 }], from: EVERYTHING.monitoring.prometheusPeers };

  expect(ingressOf(defaults, 'gateway')).toEqual(gateway);
  expect(ingressOf(defaults, 'controller')).toBeUndefined();
  expect(ingressOf(everything, 'gateway')).toEqual([...gateway, metrics]);
  expect(ingressOf(everything, 'controller')).toEqual([metrics]);
});

test('every pod runs unprivileged, on a read-only root', () => {
  for (const pod of [
    defaults.podOf('gateway'),
    defaults.podOf('controller'),
    defaults.find('Pod', 'skillgate-test').spec,
  ]) {
    expect(pod).toMatchObject({
      enableServiceLinks: false,
      securityContext: { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
      containers: [
        {
          securityContext: {
            allowPrivilegeEscalation: false,
            readOnlyRootFilesystem: true,
            capabilities: { drop: ['ALL'] },
          },
        },
      ],
    });
  }
});

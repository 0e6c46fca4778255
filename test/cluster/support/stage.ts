import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { afterAll, beforeEach, expect, vi } from 'vitest';
import { LABELS } from '../../../src/api/names.ts';
import { pathOf, SERVICE_NAME_LABEL, TYPES } from '../../../src/kube/objects.ts';
import { WatchCache } from '../../../src/kube/watch-cache.ts';
import { adminClient, createNamespace, PATIENCE, plane } from '../../support/cluster.ts';
import { chain, grant, idOf, skill } from '../../support/dev.ts';
import { FaultProxy, POD_ADDRESS } from '../../support/fault-proxy.ts';
import { install } from '../../support/install.ts';
import { startSkills } from '../../support/skill-server.ts';
import { inconsistenciesOf, summaryOf } from './status.ts';

const QUIET_MS = 1000;

/**
 * One install for a test file, with two namespaces for skills. No kubelet runs here, so tests say what pods do.
 * Every status that the controller writes meanwhile is held to the rules of kstatus.
 */
export async function stage(flagsFor: (other: string) => string[] = () => [], replicas = 1) {
  const [admin, proxy, gatewayProxy] = await Promise.all([adminClient(), FaultProxy.start(), FaultProxy.start()]);
  const level = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  const [home, team, other] = await Promise.all(
    ['home', 'team', 'other'].map((name) => createNamespace(admin, name, level)),
  );
  const server = await startSkills({ echo: (input) => input, double: ({ n }) => ({ n: n * 2 }) });
  const servers = [server];
  const system = await install(plane, {
    home,
    watched: [team, other],
    replicas,
    servers: { controller: proxy.url, gateway: gatewayProxy.url },
    controllerFlags: [`--allow-endpoint=${new URL(server.origin).host}`, ...flagsFor(other)],
  });
  let { controller } = system;

  const over = new AbortController();
  const inconsistencies: string[] = [];
  for (const type of [TYPES.Skill, TYPES.SkillChain, TYPES.SkillGrant]) {
    const scope = { namespaces: [home, team, other], signal: over.signal, log: pino({ level: 'silent' }) };
    new WatchCache(admin, type, scope).subscribe((now) => now && inconsistencies.push(...inconsistenciesOf(now)));
  }

  beforeEach(({ onTestFailed }) => onTestFailed(() => console.log(controller.output.slice(-2000))));
  afterAll(async () => {
    over.abort();
    await system.stop();
    await Promise.all([proxy, gatewayProxy, admin, ...servers].map((part) => part.close()));
    expect(inconsistencies).toEqual([]);
    expect(controller.output).not.toContain('is forbidden');
  });

  const read = ({ apiVersion, kind, metadata }): Promise<any> =>
    admin.get({ apiVersion, kind }, metadata.namespace, metadata.name);
  const until = <T>(probe: () => Promise<T>) => vi.waitFor(probe, PATIENCE);
  /** As a user's tool would, and under a field manager other than the controller's. */
  const apply = (object, fieldManager = 'author'): Promise<any> =>
    admin.request({
      method: 'PATCH',
      path: pathOf(object, object.metadata.namespace, object.metadata.name),
      query: { fieldManager, force: true },
      contentType: 'application/apply-patch+yaml',
      body: object,
    });

  /** Waits until the current spec has this reason for its Ready condition. */
  const reaches = (object, reason: string, more = {}) =>
    until(async () => {
      const summary = summaryOf(await read(object));
      expect(summary, summary.message).toMatchObject({ reason, current: true, ...more });
      return summary;
    });

  const owned = async (type, object): Promise<any[]> => {
    const { items } = await admin.list(type, { namespace: object.metadata.namespace });
    return items.filter(({ metadata }) => metadata.ownerReferences?.[0].name === object.metadata.name);
  };

  /** Waits for the Deployment of the revision that is being proven. */
  const candidateOf = (object) =>
    until(async () => {
      const { current, candidateRevision } = summaryOf(await read(object));
      const deployment =
        current && (await owned(TYPES.Deployment, object)).find(({ metadata }) => metadata.name === candidateRevision);
      return deployment || Promise.reject(new Error(`${object.metadata.name} has no candidate Deployment`));
    });

  const setReady = (deployment, replicas: number) =>
    admin.patch(deployment, { status: { replicas, readyReplicas: replicas } }, 'status');

  /** Makes a Deployment's pods ready, and has `handler` answer for them. Gives the calls that they get. */
  async function runPods(deployment, handler = (input) => input) {
    const pods = await startSkills({ invoke: handler });
    servers.push(pods);
    const { namespace, name, labels } = deployment.metadata;
    await apply({
      ...TYPES.EndpointSlice,
      metadata: { namespace, name, labels: { ...labels, [SERVICE_NAME_LABEL]: name } },
      addressType: 'IPv4',
      ports: [{ name: 'http', port: Number(new URL(pods.origin).port) }],
      endpoints: [{ addresses: [POD_ADDRESS] }],
    });
    await setReady(deployment, deployment.spec.replicas);
    return pods.calls.invoke;
  }

  /** Creates a Deployment's pod, which the restricted level must admit, with its container in this state. */
  async function reportPod(deployment, container: object) {
    const { metadata, spec } = deployment.spec.template;
    const { namespace } = deployment.metadata;
    const name = metadata.labels[LABELS.revision];
    const pod = await until(() => apply({ ...TYPES.Pod, metadata: { ...metadata, namespace, name }, spec }));
    const status = { name: 'skill', image: spec.containers[0].image, imageID: '', ready: false, restartCount: 0 };
    await admin.patch(pod, { status: { containerStatuses: [{ ...status, ...container }] } }, 'status');
  }

  /** The controller's writes so far, but for its Lease. */
  const writes = () =>
    proxy.requests
      .filter(({ method, url }) => method !== 'GET' && !url.pathname.includes('/leases'))
      .map(({ method, url }) => `${method} ${url.pathname}`);

  await apply(grant('agent', { subjects: system.subjects, skills: ['*'] }, { namespace: home }));
  await reaches(grant('agent', {}, { namespace: home }), 'Published');

  return {
    admin,
    proxy,
    home,
    team,
    other,
    server,
    system,
    read,
    apply,
    until,
    reaches,
    owned,
    candidateOf,
    setReady,
    runPods,
    reportPod,
    writes,
    endpoint: (name, spec = {}, metadata = {}) =>
      skill(name, { ...server.endpoint('echo'), ...spec }, { namespace: team, ...metadata }),
    container: (name, spec = {}, metadata = {}) =>
      skill(
        name,
        { container: { image: 'example/skill:1' }, timeoutMs: 2000, ...spec },
        { namespace: team, ...metadata },
      ),
    chain: (name, spec) => chain(name, spec, { namespace: team }),
    call: (name: string, input = {}, replica = 0) =>
      system.request(`/skills/${name.includes(':') ? name : idOf(name)}/invoke`, input, replica),

    async publish(object) {
      await apply(object);
      return reaches(object, 'Published');
    },

    /** Applies a Skill that needs new pods, runs them, and gives their Deployment once they serve. */
    async deploy(object, handler?) {
      await apply(object);
      const deployment = await candidateOf(object);
      await runPods(deployment, handler);
      await reaches(object, 'Published', { servingRevision: deployment.metadata.name });
      return read(deployment);
    },

    /** Waits until the controller has stopped writing, and gives the count of its writes. */
    settled: () =>
      until(async () => {
        const before = writes().length;
        await sleep(QUIET_MS);
        expect(writes().slice(before)).toEqual([]);
        return before;
      }),

    stopController: () => controller.stop('SIGTERM'),

    /** Stops the controller gracefully, does `meanwhile`, and waits for a new one to take over. */
    async restart(meanwhile = async (): Promise<unknown> => undefined) {
      expect(await controller.stop('SIGTERM')).toBe(0);
      await meanwhile();
      controller = await system.startController();
      await controller.logs(/Reconciling/);
      return controller;
    },
  };
}

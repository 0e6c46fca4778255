import type { RequestListener } from 'node:http';
import express from 'express';
import { pino, type Logger } from 'pino';
import { collectDefaultMetrics, Registry } from 'prom-client';
import { messageOf } from '../../api/problem.ts';
import { ControllerMetrics } from '../../controller/metrics.ts';
import { listen } from '../../gateway/listener.ts';
import { backoffMs, pause } from '../../kube/backoff.ts';
import { KubeClient } from '../../kube/client.ts';
import { whileLeading } from '../../kube/leader.ts';
import { configOf, type ControllerFlags } from './flags.ts';
import { serveTerm } from './term.ts';

const LEASE = 'skillgate-controller';
const OPENSHIFT_SECURITY = 'security.openshift.io';
const MAX_BACKOFF_MS = 5000;

/** A replica that stands by is ready too, or a rolling update could never replace the leader. */
function healthAndMetrics(registry: Registry, ready: () => boolean): RequestListener {
  return express()
    .disable('x-powered-by')
    .get('/healthz', (_request, response) => response.sendStatus(200))
    .get('/readyz', (_request, response) => response.sendStatus(ready() ? 200 : 503))
    .get('/metrics', async (_request, response) => response.type(registry.contentType).end(await registry.metrics()));
}

/** Asks until the API server answers. Gives nothing if the signal aborts first. */
async function apiGroups(client: KubeClient, signal: AbortSignal, log: Logger): Promise<string[] | undefined> {
  for (let failures = 1; !signal.aborted; failures++) {
    try {
      const call = { method: 'GET', path: '/apis' } as const;
      const { groups } = await client.until(signal).request<{ groups: { name: string }[] }>(call);
      return groups.map(({ name }) => name);
    } catch (error) {
      log.warn({ error: messageOf(error) }, 'Cannot reach the API server; retrying');
      await pause(backoffMs(failures, MAX_BACKOFF_MS), signal);
    }
  }
  return undefined;
}

/** Reconciles whenever it holds the Lease. Told to stop, it hands the Lease over, so that a successor need not wait. */
export async function runController(flags: ControllerFlags): Promise<void> {
  const settings = configOf(flags);
  const log = pino({ level: flags.logLevel });
  const stopping = new AbortController();
  for (const name of ['SIGTERM', 'SIGINT']) process.once(name, () => stopping.abort());
  const { signal } = stopping;

  const registry = new Registry();
  const metrics = new ControllerMetrics(registry);
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 100 });
  const client = await KubeClient.connect();
  let ready = false;
  const listener = await listen(
    healthAndMetrics(registry, () => ready),
    flags.metricsPort,
    flags.host,
  );
  log.info({ url: listener.url }, 'Listening');

  const groups = await apiGroups(client, signal, log);
  if (groups) {
    ready = true;
    const config = { ...settings, platformAssignsUids: groups.includes(OPENSHIFT_SECURITY) };
    await whileLeading(client, { namespace: config.namespace, name: LEASE, signal, log }, (over) =>
      serveTerm({ client: client.until(over), signal: over, log }, config, metrics),
    );
  }
  await Promise.all([listener.close(), client.close()]);
}

import { WATCHED_TYPES, type Term } from '../../controller/cluster/caches.ts';
import type { Config } from '../../controller/config.ts';
import { Controller } from '../../controller/controller.ts';
import type { ControllerMetrics } from '../../controller/metrics.ts';
import { pause } from '../../kube/backoff.ts';
import { isClosed } from '../namespace-access.ts';
import { keepSecrets } from './secrets.ts';

const RECHECK_MS = 2000;

async function closedAmong({ client, signal }: Term, namespaces: readonly string[]): Promise<string[]> {
  const closed = await Promise.all(namespaces.map((name) => isClosed(client, name, WATCHED_TYPES, signal)));
  return namespaces.filter((_name, index) => closed[index]);
}

async function untilOneOpens(term: Term, closed: readonly string[]): Promise<void> {
  do await pause(RECHECK_MS, term.signal);
  while ((await closedAmong(term, closed)).length === closed.length);
}

/**
 * Reconciles the watched namespaces that can be read, since waiting for one that is gone would stop all the others.
 * When one opens again the term ends, and the next takes it in with caches that are whole.
 */
export async function serveTerm(lease: Term, installed: Config, metrics: ControllerMetrics): Promise<void> {
  const { namespace: home, watchNamespaces } = installed;
  const closed = await closedAmong(
    lease,
    watchNamespaces.filter((name) => name !== home),
  );
  const opened = new AbortController();
  const signal = AbortSignal.any([lease.signal, opened.signal]);
  const term = { client: lease.client.until(signal), signal, log: lease.log };
  let config = installed;
  if (closed.length > 0) {
    term.log.error({ namespaces: closed }, 'Not serving namespaces that cannot be read; helm upgrade restores access');
    // An empty list would mean every namespace.
    config = { ...installed, watchNamespaces: [home, ...watchNamespaces.filter((name) => !closed.includes(name))] };
    void untilOneOpens(term, closed).then(() => opened.abort());
  }
  await new Controller(term, { config, metrics, gatewayToken: keepSecrets(term, config) }).run();
}

import { once } from 'node:events';
import { pino } from 'pino';
import { createAuthenticator } from '../../identity/authenticator.ts';
import { KubeClient } from '../../kube/client.ts';
import type { ServeFlags } from '../commands/serve-options.ts';
import { serve } from '../serve.ts';
import { ClusterSecrets } from './cluster-secrets.ts';
import { ClusterState } from './cluster-state.ts';
import { issuerFromFlag, serviceAccountIssuer } from './issuers.ts';

export interface GatewayFlags extends ServeFlags {
  readonly namespace: string;
  readonly watchNamespace?: readonly string[];
  readonly host?: string;
  readonly port: number;
  readonly metricsPort: number;
  readonly internalPort: number;
  readonly data: string;
  readonly signingSecret: string;
  readonly issuer?: readonly string[];
}

/** Long enough that a connection which is still idle is very unlikely to be used just as it closes. */
const LINGER_MS = 2000;

/** Serves until it is told to stop, then answers the calls in flight. It only ever reads from the cluster. */
export async function runGateway(flags: GatewayFlags): Promise<void> {
  const { namespace, watchNamespace: watchNamespaces = [], signingSecret } = flags;
  const oidcIssuers = (flags.issuer ?? []).map(issuerFromFlag);
  const log = pino({ level: flags.logLevel });
  const toldToStop = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);

  const client = await KubeClient.connect();
  const watches = new AbortController();
  const cluster = new ClusterState(client, { namespace, watchNamespaces, signingSecret, signal: watches.signal, log });
  const gateway = await serve({
    ...flags,
    registry: cluster.registry,
    backends: cluster.backends,
    keyring: cluster.keyring,
    secrets: new ClusterSecrets(client, log),
    authenticator: createAuthenticator([serviceAccountIssuer(client), ...oidcIssuers], log),
    issuers: oidcIssuers.flatMap(({ name }) => name ?? []),
    dataDir: flags.data,
    internal: { port: flags.internalPort, token: () => cluster.internalToken },
    ready: () => cluster.ready,
    log,
  });
  log.info({ url: gateway.url }, 'Listening');

  await toldToStop;
  log.info('Draining');
  // Calls in flight may still need news of pods, so the watches end last.
  await gateway.close(LINGER_MS);
  watches.abort();
  await client.close();
}

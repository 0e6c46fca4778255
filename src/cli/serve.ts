import type { Logger } from 'pino';
import { createGateway } from '../gateway/app.ts';
import { callLogger } from '../gateway/call-log.ts';
import { createInternalApp } from '../gateway/internal.ts';
import { listen, type Listener } from '../gateway/listener.ts';
import { createMetrics } from '../gateway/metrics.ts';
import { createTracing } from '../gateway/tracing.ts';
import { createAuthorizer } from '../identity/authorizer.ts';
import type { Authenticator } from '../identity/caller.ts';
import type { Call } from '../invoke/call.ts';
import { Catalog } from '../invoke/catalog.ts';
import { Control } from '../invoke/control.ts';
import { Idempotency } from '../invoke/idempotency.ts';
import { Pipeline } from '../invoke/pipeline.ts';
import type { Backends, Secrets } from '../invoke/ports.ts';
import { recordOf } from '../invoke/records.ts';
import { Upstream } from '../invoke/upstream.ts';
import type { Keyring } from '../ledger/keyring.ts';
import { openLedger } from '../ledger/ledger.ts';
import type { Registry } from '../registry/registry.ts';
import { openStore } from '../store/store.ts';
import type { ServeFlags } from './commands/serve-options.ts';

/** What differs between a cluster and `skillgate dev`. */
export interface ServeOptions extends ServeFlags {
  readonly registry: Registry;
  readonly backends: Backends;
  readonly secrets: Secrets;
  readonly authenticator: Authenticator;
  readonly issuers?: readonly string[];
  readonly keyring: Keyring;
  /** Skillgate's own, whose grants reach every namespace. */
  readonly namespace: string;
  readonly dataDir: string;
  readonly host?: string;
  readonly port: number;
  readonly metricsPort?: number;
  readonly internal?: { readonly port: number; token(): string | undefined };
  readonly log: Logger;
  ready(): boolean;
}

export interface Gateway extends Listener {
  readonly control: Control;
}

/** Wires a gateway together and opens its ports. */
export async function serve(options: ServeOptions): Promise<Gateway> {
  const { registry, backends, authenticator, keyring, namespace, dataDir, host, internal, publicUrl, log } = options;
  const { issuers = [], market = false, digestsOnly, retainPayloadDays } = options;
  const limits = {
    maxInputBytes: options.maxInputBytes,
    maxOutputBytes: options.maxOutputBytes,
    maxDepth: options.maxDepth,
  };

  const store = await openStore({ dataDir, databaseUrl: process.env.SKILLGATE_DATABASE_URL, log });
  const ledger = await openLedger({ store, keyring, log, digestsOnly, retainPayloadDays });
  const authorizer = createAuthorizer({
    registry,
    namespace,
    store,
    requireSignatures: options.requireSignatures ?? false,
  });
  const catalog = new Catalog(registry, backends);
  const upstream = new Upstream(backends, options.secrets, limits.maxOutputBytes);
  const idempotency = new Idempotency(store, () => keyring.secrets());

  const metrics = createMetrics(catalog, ledger);
  const tracing = await createTracing();
  const logCall = callLogger(log);
  const observe = (call: Call): void => {
    metrics.observe(call);
    logCall(call);
    tracing?.emit(recordOf(call, undefined), call.trace);
  };

  const shared = { catalog, authenticator, authorizer, limits };
  const pipeline = new Pipeline({ ...shared, recorder: ledger, idempotency, upstream, observe });
  const control = new Control(catalog, pipeline);
  // The log opens a moment after the keys arrive. A later outage is every replica's, and callers should hear its name.
  let logHasOpened = false;
  const ready = (): boolean => options.ready() && (logHasOpened ||= ledger.available);

  const main = await listen(
    createGateway({ ...shared, pipeline, ledger, store, log, publicUrl, issuers, market, ready }),
    options.port,
    host,
  );
  const others = await Promise.all([
    options.metricsPort === undefined ? undefined : listen(metrics.handler, options.metricsPort, host),
    internal &&
      listen(
        createInternalApp(control, () => internal.token(), log),
        internal.port,
        host,
      ),
  ]);

  return {
    url: main.url,
    control,
    async close(lingerMs) {
      await Promise.all([main.close(lingerMs), ...others.map(async (listener) => listener?.close())]);
      await pipeline.idle();
      upstream.close();
      await Promise.all([ledger.close(), tracing?.close()]);
      await store.close();
    },
  };
}

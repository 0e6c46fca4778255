import { pino } from 'pino';
import { createAuthenticator } from '../../identity/authenticator.ts';
import { devIssuer } from '../../identity/dev-issuer.ts';
import { openKeyring } from '../../ledger/key-folder.ts';
import { Registry } from '../../registry/registry.ts';
import type { ServeFlags } from '../commands/serve-options.ts';
import { serve, type Gateway } from '../serve.ts';
import { Processes } from './processes.ts';
import { Publisher } from './publisher.ts';
import { Workloads } from './workloads.ts';

/** As in a default install, grants in this namespace reach all others. */
const OWN_NAMESPACE = 'skillgate';

export interface DevFlags extends ServeFlags {
  readonly port: number;
  readonly metricsPort?: number;
  readonly data: string;
  readonly allowEndpoint?: readonly string[];
}

export interface Instance {
  readonly gateway: Gateway;
  readonly registry: Registry;
  readonly publisher: Publisher;
}

/** A gateway on loopback whose skills are local processes. They end when this process does. */
export async function startInstance(flags: DevFlags, ready: () => boolean): Promise<Instance> {
  const log = pino({ level: flags.logLevel, base: null }, process.stderr);
  const registry = new Registry();
  const processes = new Processes();
  const workloads = new Workloads(flags.data, flags.allowEndpoint ?? []);
  const gateway = await serve({
    ...flags,
    registry,
    backends: processes,
    secrets: workloads,
    authenticator: createAuthenticator([devIssuer(flags.data)], log),
    keyring: openKeyring(flags.data, log),
    namespace: OWN_NAMESPACE,
    dataDir: flags.data,
    host: '127.0.0.1',
    log,
    ready,
  });
  return { gateway, registry, publisher: new Publisher({ registry, control: gateway.control, processes, workloads }) };
}

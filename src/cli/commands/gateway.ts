import type { Command } from 'commander';
import { OBJECTS } from '../../api/names.ts';
import type { GatewayFlags } from '../gateway/gateway.ts';
import { addServeOptions, portNumber, repeated } from './serve-options.ts';

export function addGatewayCommand(program: Command): void {
  const gateway = program
    .command('gateway')
    .description("Serve a cluster's skills, in a pod or with KUBECONFIG")
    .requiredOption('--namespace <name>', "Skillgate's own namespace, which holds the registry and the keys")
    .option('--watch-namespace <name>', "look for skills' pods only here; repeatable (default: everywhere)", repeated)
    .option('--host <address>', 'the address to listen on (default: all)')
    .option('--port <n>', 'the port for callers', portNumber, 8080)
    .option('--metrics-port <n>', 'the port for /metrics', portNumber, 9090)
    .option('--internal-port <n>', 'the port for the controller', portNumber, 8081)
    .option('--data <dir>', 'where the audit log is kept, unless SKILLGATE_DATABASE_URL is set', '.skillgate')
    .option('--signing-secret <name>', 'the Secret with the keys that sign receipts', OBJECTS.signingSecret)
    .option('--market', 'host packages under /market')
    .option(
      '--issuer <json>',
      'also trust an OIDC issuer: {"issuer", "audience", "jwksUri", "groupsClaim", "trustPermissions"}; repeatable',
      repeated,
    );
  addServeOptions(gateway).action(async (flags: GatewayFlags) =>
    (await import('../gateway/gateway.ts')).runGateway(flags),
  );
}

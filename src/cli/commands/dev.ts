import type { Command } from 'commander';
import type { DevFlags } from '../dev/instance.ts';
import { addServeOptions, portNumber, repeated, wholeNumber } from './serve-options.ts';

const DATA = ['--data <dir>', 'where keys and the audit log are kept', '.skillgate'] as const;
const DAY_SECONDS = 86_400;

export function addDevCommands(program: Command): void {
  const dev = program
    .command('dev')
    .description('Serve the skills in a folder on 127.0.0.1, and reload them on change')
    .argument('[dir]', 'a folder of manifests', '.')
    .option('--port <n>', 'the port to listen on; 0 takes any free one', portNumber, 8080)
    .option('--metrics-port <n>', 'also serve /metrics, on this port', portNumber)
    .option(...DATA)
    .option('--no-market', 'do not host packages under /market')
    .option('--allow-endpoint <host>', 'a host beside loopback that endpoints may name; repeatable', repeated);
  // Migrations and checkpoints are for an operator's log, and would bury what an author needs to read.
  addServeOptions(dev, 'warn').action(async (dir: string, flags: DevFlags) =>
    (await import('../dev/dev.ts')).dev(dir, flags),
  );

  program
    .command('token')
    .description('Print a token for a `skillgate dev` instance')
    .requiredOption('--agent <name>', 'who the token names')
    .option('--permission <name>', 'a permission that it holds; repeatable', repeated)
    .option('--ttl <seconds>', 'how long it is valid', wholeNumber(1, 365 * DAY_SECONDS), DAY_SECONDS)
    .option(...DATA)
    .action(async (flags: { agent: string; permission?: string[]; ttl: number; data: string }) => {
      const { issueDevToken } = await import('../../identity/dev-issuer.ts');
      console.log(await issueDevToken(flags.data, flags.agent, flags.permission ?? [], flags.ttl));
    });
}

import { Option, type Command } from 'commander';
import type { InstallFlags } from '../market/install.ts';
import type { PackFlags } from '../market/pack.ts';
import { addConnectionOptions, outputOption, type ConnectionFlags, type OutputFlags } from './connection-options.ts';
import { repeated, wholeNumber } from './serve-options.ts';

type RemoteFlags = ConnectionFlags & OutputFlags;

export function addMarketCommands(program: Command): void {
  const remote = (name: string): Command => addConnectionOptions(program.command(name)).addOption(outputOption());

  program
    .command('keygen')
    .description('Make an Ed25519 key that signs packages or requests')
    .requiredOption('--out <file>', 'for the private key; the public one goes in <file>.pub')
    .action(async ({ out }: { out: string }) => (await import('../market/keygen.ts')).keygen(out));

  program
    .command('pack')
    .description('Make a signed, reproducible package of a folder')
    .argument('[dir]', 'a folder of skills, with a package.yaml if there are several', '.')
    .requiredOption('--key <file>', 'the private key that signs it')
    .option('--out <dir>', 'where to write NAME-VERSION.spkg', '.')
    .action(async (dir: string, flags: PackFlags) => (await import('../market/pack.ts')).pack(dir, flags));

  remote('publish')
    .description("Put a package in a gateway's market")
    .argument('<file>', 'a .spkg file')
    .action(async (file: string, flags: RemoteFlags) => (await import('../market/remote.ts')).publish(file, flags));

  remote('search')
    .description('Find packages in the market')
    .argument('[text...]', 'words of a name, an id or a description (default: list all)')
    .option('--limit <n>', 'how many to show', wholeNumber(1, 200), 50)
    .action(async (words: string[], flags: RemoteFlags & { limit: number }) =>
      (await import('../market/remote.ts')).search(words.join(' '), flags),
    );

  remote('rate')
    .description('Rate a package, or change your rating')
    .argument('<name>', 'the package')
    .argument('<stars>', 'from 1 to 5', wholeNumber(1, 5))
    .action(async (name: string, stars: number, flags: RemoteFlags) =>
      (await import('../market/remote.ts')).rate(name, stars, flags),
    );

  addConnectionOptions(program.command('install'))
    .description('Check a package and its dependencies, show the plan, and apply all of it or none')
    .argument('<package>', 'a .spkg file, or NAME[@RANGE] in the market')
    .requiredOption('--trust <file>', 'public keys whose packages to accept; repeatable', repeated)
    .option('--dir <dir>', 'write to this folder, for `skillgate dev`, and not to the cluster')
    .option('-n, --namespace <name>', "where to install (default: the kubeconfig context's)")
    .option('--dry-run', 'show and check the plan, but change nothing')
    .addOption(new Option('-y, --yes', 'do not ask at a terminal').conflicts('dryRun'))
    .action(async (wanted: string, flags: InstallFlags, command: Command) => {
      const hasMarket = command.getOptionValueSource('url') !== 'default';
      await (await import('../market/install.ts')).install(wanted, { ...flags, hasMarket });
    });
}

import { Option, type Command } from 'commander';
import type { ClusterFlags } from '../cluster.ts';
import type { ApproveFlags } from '../repair/approve.ts';
import type { ListFlags, ShowFlags } from '../repair/browse.ts';
import { addCallingOptions, outputOption } from './connection-options.ts';

export function addRepairCommands(program: Command): void {
  const repair = program.command('repair').description('See why skills keep failing, and approve what might mend them');
  const command = (name: string): Command =>
    repair.command(name).option('-n, --namespace <name>', "where to look (default: the kubeconfig context's)");
  const about = (name: string): Command => command(name).argument('<name>', 'a repair, as `repair list` names it');

  command('list')
    .description('List repairs, newest first')
    .addOption(new Option('-A, --all-namespaces', 'look in every namespace').conflicts('namespace'))
    .addOption(outputOption())
    .action(async (flags: ListFlags) => (await import('../repair/browse.ts')).list(flags));

  about('show')
    .description('Show the diagnosis, the proposal and the failed calls')
    .addOption(outputOption())
    .action(async (name: string, flags: ShowFlags) => (await import('../repair/browse.ts')).show(name, flags));

  addCallingOptions(about('approve'))
    .description('Check the proposal, show the diff, and make the change with your own credentials')
    .addOption(
      new Option('-o, --output <format>', 'print the change as a JSON Patch, and make none').choices(['patch']),
    )
    .option('--dry-run', 'show and check the change, but make none')
    .addOption(new Option('-y, --yes', 'do not ask; a script needs it to approve a call').conflicts('dryRun'))
    .action(async (name: string, flags: ApproveFlags) => (await import('../repair/approve.ts')).approve(name, flags));

  about('reject')
    .description('Note that the proposal is not wanted')
    .action(async (name: string, flags: ClusterFlags) => (await import('../repair/approve.ts')).reject(name, flags));
}

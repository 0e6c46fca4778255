#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command } from 'commander';
import { messageOf } from '../api/problem.ts';
import { printable } from './caller/terminal.ts';
import { addAuditCommands } from './commands/audit.ts';
import { addAuthorCommands } from './commands/author.ts';
import { addCallerCommands } from './commands/caller.ts';
import { addControllerCommand } from './commands/controller.ts';
import { addDevCommands } from './commands/dev.ts';
import { addGatewayCommand } from './commands/gateway.ts';
import { addImportCommands } from './commands/import.ts';
import { addMarketCommands } from './commands/market.ts';
import { addRepairCommands } from './commands/repair.ts';
import { addRunCommand } from './commands/run.ts';

const { version } = createRequire(import.meta.url)('../../package.json') as { version: string };
const OLDEST_NODE = 24;

// Files under commands/ only declare flags, and import their code when they run, so that `--help` is quick.
const program = new Command('skillgate')
  .description('Runs the tools that AI agents call, and holds each to a written contract.')
  .version(version)
  .showHelpAfterError('Add --help for usage.');

addDevCommands(program.commandsGroup('Without a cluster:'));
addAuthorCommands(program.commandsGroup('Write skills:'));
addImportCommands(program);
addCallerCommands(program.commandsGroup('Call skills:'));
addMarketCommands(program.commandsGroup('Share skills:'));
addAuditCommands(program.commandsGroup('Audit:'));
addRepairCommands(program.commandsGroup('Operate:'));
addControllerCommand(program.commandsGroup('Servers:'));
addGatewayCommand(program);
addRunCommand(program);

try {
  if (Number.parseInt(process.versions.node) < OLDEST_NODE) {
    throw new Error(`Node.js ${OLDEST_NODE} or newer is needed, and this is ${process.version}`);
  }
  await program.parseAsync();
} catch (error) {
  console.error(`skillgate: ${printable(messageOf(error))}`);
  process.exit(1);
}

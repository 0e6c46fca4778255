import type { Command } from 'commander';
import type { ImportFlags } from '../import/import.ts';
import { repeated } from './serve-options.ts';

function addImportOptions(command: Command): Command {
  return command
    .option('--out <dir>', 'write a file for each Skill here (default: print them all)')
    .option('--force', 'replace files that exist and differ')
    .option('--only <pattern>', 'import only the names that match, with * for any text; repeatable', repeated)
    .option('--domain <word>', "the first part of each id (default: from the API's title or the server's host)")
    .option('-n, --namespace <name>', "the Skills' namespace")
    .option('--endpoint <url>', 'the address that the gateway is to call, if it differs')
    .option(
      '-H, --header <name[: value]>',
      'a header that the Skills read from a Secret; its value is used only now; repeatable',
      repeated,
    )
    .option('--secret <name>', 'the Secret that holds the headers (default: DOMAIN-credentials)');
}

export function addImportCommands(program: Command): void {
  const group = program.command('import').description('Write Skills for an existing MCP server or REST API');

  addImportOptions(group.command('mcp'))
    .description('Write a Skill for each tool of an MCP server; exit 1 if one is left out')
    .argument('<url>', 'a streamable-HTTP MCP endpoint')
    .action(async (url: string, flags: ImportFlags) => (await import('../import/mcp.ts')).importMcp(url, flags));

  addImportOptions(group.command('openapi'))
    .description('Write a Skill for each operation of a REST API; exit 1 if one is left out')
    .argument('<file-or-url>', 'an OpenAPI 3.0 or 3.1 document, in JSON or YAML')
    .action(async (source: string, flags: ImportFlags) =>
      (await import('../import/openapi.ts')).importOpenApi(source, flags),
    );
}

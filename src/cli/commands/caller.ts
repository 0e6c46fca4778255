import type { Command } from 'commander';
import type { ListFlags, ReadFlags } from '../caller/browse.ts';
import type { InvokeFlags } from '../caller/invoke.ts';
import type { ReplayFlags } from '../caller/replay.ts';
import type { ProxyFlags } from '../proxy/proxy.ts';
import { addCallingOptions, addConnectionOptions, outputOption } from './connection-options.ts';
import { portNumber, wholeNumber } from './serve-options.ts';

const MIB = 1024 * 1024;
const SKILL = ['<skill>', 'an id, a major version (a:b:c:v1) or a family (a:b:c)'] as const;

export function addCallerCommands(program: Command): void {
  const command = (name: string, description: string, ...examples: string[]): Command =>
    program
      .command(name)
      .description(description)
      .addHelpText('after', ['\nExamples:', ...examples].join('\n  '));
  const reading = (...about: Parameters<typeof command>): Command =>
    addConnectionOptions(command(...about).addOption(outputOption()));
  const calling = (...about: Parameters<typeof command>): Command =>
    addCallingOptions(command(...about).addOption(outputOption()));

  reading('list', 'List or search the skills that you may call', 'skillgate list', 'skillgate list price a parcel')
    .argument('[words...]', 'what to search for; the best match comes first')
    .option('--limit <n>', 'how many to show (default: all, or 10 matches)', wholeNumber(1, 1_000_000))
    .action(async (words: string[], flags: ListFlags) => (await import('../caller/browse.ts')).list(words, flags));

  reading('describe', "Show a skill's contract, limits and examples", 'skillgate describe logistics:quote:shipping')
    .argument(...SKILL)
    .action(async (skill: string, flags: ReadFlags) => (await import('../caller/browse.ts')).describe(skill, flags));

  calling(
    'invoke',
    'Call a skill, check the receipt and print the output; exit 1 on failure',
    `skillgate invoke logistics:quote:shipping:v1 '{"grams": 20}'`,
    'skillgate invoke logistics:book:pickup:v1 @pickup.json --idempotency-key order-17',
  )
    .argument(...SKILL)
    .argument('[input]', 'JSON text, @FILE, or - for standard input', '{}')
    .option('--dry-run', 'stop before any write, and print what would have run')
    .option('--idempotency-key <key>', 'a repeat with this key gets the first answer')
    .option('--session-id <id>', 'groups calls for budgets and in the audit log')
    .option('--timeout-ms <n>', "shorten the skill's timeout", wholeNumber(1, 86_400_000))
    .option('--receipt <file>', 'save the receipt in a new file, for skillgate verify')
    .action(async (skill: string, input: string, flags: InvokeFlags) =>
      (await import('../caller/invoke.ts')).invoke(skill, input, flags),
    );

  reading(
    'can-i',
    'Say whether you may call a skill, and why not; exit 1 if not',
    'skillgate can-i billing:issue:refund',
  )
    .argument(...SKILL)
    .action(async (skill: string, flags: ReadFlags) => (await import('../caller/can-i.ts')).canI(skill, flags));

  reading(
    'report',
    'Print a Markdown table of measured P95, fallbacks and known limits',
    'skillgate report > SKILLS.md',
    "skillgate report 'billing:*'",
  )
    .argument('[pattern]', 'only ids that match, where * is any text', '*')
    .action(async (pattern: string, flags: ReadFlags) => (await import('../caller/report.ts')).report(pattern, flags));

  calling(
    'replay',
    'Run a recorded call again and show what differs; exit 1 unless the answer is the same',
    'skillgate replay "$INVOCATION_ID"',
    'skillgate replay "$INVOCATION_ID" --skill logistics:quote:shipping:v2',
  )
    .argument('<id>', 'an invocation id, as in the Skill-Invocation-Id header')
    .option('--skill <skill>', 'call this version instead of the recorded one')
    .option('--allow-write', 'let the call write, a second time')
    .action(async (id: string, flags: ReplayFlags) => (await import('../caller/replay.ts')).replay(id, flags));

  addCallingOptions(
    command(
      'proxy',
      'Serve REST and MCP on 127.0.0.1, with the token attached and receipts checked',
      'skillgate proxy --url https://skills.example.com --token-file ~/.skillgate/token',
    ),
  )
    .option('--port <n>', 'the port to listen on; 0 takes any free one', portNumber, 8090)
    .option('--max-input-bytes <n>', 'the largest request', wholeNumber(1, 512 * MIB), 16 * MIB)
    .action(async (flags: ProxyFlags) => (await import('../proxy/proxy.ts')).proxy(flags));
}

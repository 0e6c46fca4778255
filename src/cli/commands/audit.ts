import { type Command, InvalidArgumentError, Option } from 'commander';
import { OBJECTS } from '../../api/names.ts';
import { OUTCOMES } from '../../api/outcome.ts';
import type { ExportFlags } from '../audit/export.ts';
import type { KeyFlags } from '../audit/keys.ts';
import type { StoreFlags } from '../audit/store.ts';
import type { VerifyLogFlags } from '../audit/verify-log.ts';
import type { VerifyReceiptFlags } from '../audit/verify-receipt.ts';
import { outputOption } from './connection-options.ts';
import { repeated } from './serve-options.ts';

const UNIT_MS: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
/** A time of day needs its zone, or the command would mean something else on each machine. */
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/;

export function addAuditCommands(program: Command): void {
  program
    .command('verify')
    .description('Check a receipt offline; exit 1 if it fails')
    .requiredOption('--receipt <file>', "the Skill-Receipt header's value")
    .requiredOption('--jwks <file>', 'the trusted keys, as served at /.well-known/jwks.json')
    .option('--input <file>', 'also check that these exact bytes were sent')
    .option('--output <file>', 'also check that these exact bytes were answered')
    .action(async (flags: VerifyReceiptFlags) => (await import('../audit/verify-receipt.ts')).verify(flags));

  const audit = program.command('audit').description('Verify, export, prune and back up the audit log');
  const onStore = (name: string, description: string): Command =>
    audit
      .command(name)
      .description(description)
      .option('--data <dir>', "the gateway's data folder, unless SKILLGATE_DATABASE_URL is set (default: .skillgate)");
  const withKeys = (command: Command): Command =>
    command
      .option(
        '--namespace <name>',
        "Skillgate's namespace, to use the cluster's signing keys instead of those in --data",
      )
      .option('--signing-secret <name>', 'the Secret that holds them', OBJECTS.signingSecret);

  onStore('verify', 'Check a store or a bundle, and locate any fault; exit 1 if there is one')
    .argument('[bundle]', 'a file from audit export, to check in place of a store')
    .option('--jwks <file>', 'the keys to trust (default: those that the log itself names)')
    .option('--receipt <file>', 'a receipt whose record must be there; repeatable', repeated)
    .option(
      '--checkpoint <file>',
      'checkpoints, or a gateway log that holds some, to catch a cut tail; repeatable',
      repeated,
    )
    .addOption(outputOption())
    .action(async (bundle: string | undefined, flags: VerifyLogFlags) =>
      (await import('../audit/verify-log.ts')).verifyLog(bundle, flags),
    );

  onStore('export', 'Write records, newest first')
    .addOption(
      new Option('--format <format>', 'a bundle verifies offline')
        .choices(['bundle', 'jsonl', 'csv'])
        .default('bundle'),
    )
    .option('--out <file>', 'a new file (default: standard output)')
    .option('--skill <reference>', 'only this id, major version or family')
    .option('--agent <id>', 'only this verified identity')
    .option('--session <id>', 'only this X-Session-ID')
    .option('--trace <id>', 'only this trace')
    .addOption(new Option('--outcome <code>', 'only this outcome').choices(OUTCOMES))
    .option('--since <time>', 'a date, an ISO time with its zone, or an age such as 90m or 30d', time)
    .option('--until <time>', 'likewise; calls that started at this time are left out', time)
    .action(async (flags: ExportFlags) => (await import('../audit/export.ts')).exportLog(flags));

  withKeys(onStore('prune', 'Remove old payloads for good; their records stay and still verify'))
    .requiredOption('--before <time>', 'a date, an ISO time with its zone, or an age such as 30d', time)
    .action(async (flags: KeyFlags & { before: number }) => (await import('../audit/prune.ts')).prune(flags));

  onStore('backup', 'Copy a live store to a folder that --data accepts')
    .requiredOption('--out <dir>', 'a folder that holds no store yet')
    .action(async (flags: StoreFlags & { out: string }) => (await import('../audit/backup.ts')).backup(flags));

  withKeys(audit.command('rotate-key').description('Sign with a new key from now on; old receipts keep verifying'))
    .option('--data <dir>', "the gateway's data folder (default: .skillgate)")
    .action(async (flags: KeyFlags) => (await import('../audit/keys.ts')).rotateKey(flags));
}

function time(text: string): number {
  const [, amount, unit = ''] = /^(\d{1,8})([smhd])$/.exec(text) ?? [];
  if (amount) return Date.now() - Number(amount) * (UNIT_MS[unit] ?? 0);
  const [, day = ''] = ISO_TIME.exec(text) ?? [];
  // Date.parse reads 30 February as a day in March.
  if (day && new Date(day).toJSON()?.startsWith(day) && !Number.isNaN(Date.parse(text))) return Date.parse(text);
  throw new InvalidArgumentError('Give a date (2027-01-31), a time with its zone (2027-01-31T09:00Z) or an age (30d).');
}

import { InvalidArgumentError, Option, type Command } from 'commander';
import { restartWithServerHeap } from '../heap.ts';

const MIB = 1024 * 1024;

export interface ServeFlags {
  readonly maxInputBytes: number;
  readonly maxOutputBytes: number;
  readonly maxDepth: number;
  readonly digestsOnly?: boolean;
  readonly retainPayloadDays?: number;
  readonly requireSignatures?: boolean;
  readonly market?: boolean;
  readonly publicUrl?: string;
  readonly logLevel: string;
}

/** A parser for a flag that takes a whole number. */
export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

export const portNumber = wholeNumber(0, 65_535);

/** A parser for a flag that may be repeated. */
export function repeated(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function logLevelOption(level: string = 'info'): Option {
  return new Option('--log-level <level>', 'how much to log')
    .choices(['debug', 'info', 'warn', 'error'])
    .default(level);
}

function httpUrl(text: string): string {
  if (!/^https?:$/.test(URL.parse(text)?.protocol ?? '')) throw new InvalidArgumentError('Give an http or https URL.');
  return text.replace(/\/+$/, '');
}

export function addLimitOptions(command: Command): Command {
  return command
    .option('--max-input-bytes <n>', 'the largest input', wholeNumber(1, 256 * MIB), 4 * MIB)
    .option('--max-output-bytes <n>', 'the largest output', wholeNumber(1, 256 * MIB), 16 * MIB)
    .option('--max-depth <n>', 'the deepest nesting of JSON', wholeNumber(1, 1000), 100);
}

/** The flags that `dev` and `gateway` share. */
export function addServeOptions(command: Command, logLevel?: string): Command {
  return addLimitOptions(command)
    .hook('preAction', restartWithServerHeap)
    .option('--digests-only', 'record digests of inputs and outputs, but not their text')
    .option(
      '--retain-payload-days <n>',
      'remove older inputs and outputs from the audit log; their records stay',
      wholeNumber(1, 36_500),
    )
    .option('--require-signatures', 'refuse requests without X-Request-Signature')
    .option('--public-url <url>', 'where callers reach the gateway', httpUrl)
    .addOption(logLevelOption(logLevel));
}

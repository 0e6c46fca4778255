import { readFile } from 'node:fs/promises';
import { messageOf } from '../../api/problem.ts';
import { type Evidence, ReceiptError } from '../../ledger/receipt.ts';
import { Trust } from '../../ledger/trust.ts';
import { printJson } from '../caller/terminal.ts';
import { readJwks, readTokens } from './files.ts';

const NEWLINE = 0x0a;

export interface VerifyReceiptFlags {
  readonly receipt: string;
  readonly jwks: string;
  readonly input?: string;
  readonly output?: string;
}

export async function verify(flags: VerifyReceiptFlags): Promise<void> {
  const [receipt = '', ...others] = await readTokens(flags.receipt);
  if (others.length > 0) throw new Error(`${flags.receipt} holds ${others.length + 1} receipts: give one at a time`);
  const input = flags.input === undefined ? undefined : await readFile(flags.input);
  const output = flags.output === undefined ? undefined : await readFile(flags.output);
  const { claims, head } = check(new Trust(await readJwks(flags.jwks)), receipt, { input, output });
  const state = (bytes: Buffer | undefined): string => (bytes ? 'matches' : 'was not checked');
  console.error(`The receipt is valid, signed by ${head.key}. The input ${state(input)}. The output ${state(output)}.`);
  printJson(claims);
}

function check(trust: Trust, receipt: string, evidence: Evidence): ReturnType<Trust['check']> {
  try {
    return trust.check(receipt, evidence);
  } catch (error) {
    const part = error instanceof ReceiptError ? error.part : undefined;
    if ((part !== 'input' && part !== 'output') || evidence[part]?.at(-1) !== NEWLINE) throw error;
    const hint = "Every byte counts: did an editor or echo add the file's last newline?";
    throw new Error(`${messageOf(error)}. ${hint}`, { cause: error });
  }
}

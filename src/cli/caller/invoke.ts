import { readFile, rm, writeFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { HEADERS } from '../../api/names.ts';
import { outgoingOf, type CallOptions, type VerifiedReply } from '../../sdk/calls.ts';
import type { SkillgateError } from '../../sdk/errors.ts';
import { errorOf, headerOf } from '../../sdk/transport.ts';
import { withProgress } from '../progress.ts';
import type { CallingFlags, OutputFlags } from '../commands/connection-options.ts';
import { connectToCall, jsonOf } from './connection.ts';
import { printable, printJson } from './terminal.ts';

export interface InvokeFlags extends CallingFlags, OutputFlags, CallOptions {
  readonly dryRun?: boolean;
  readonly receipt?: string;
}

function inputOf(argument: string): Buffer | Promise<Buffer> {
  if (argument === '-') return buffer(process.stdin);
  return argument.startsWith('@') ? readFile(argument.slice(1)) : Buffer.from(argument);
}

function explain({ code, message, errors, executed, invocationId, problem }: SkillgateError): string {
  return [
    `${code}: ${message}`,
    ...(errors.length > 1 ? errors.map(({ pointer, message: fault }) => `  ${pointer || 'input'}: ${fault}`) : []),
    ...(problem?.fallback === undefined ? [] : [`fallback value: ${JSON.stringify(problem.fallback)}`]),
    `executed: ${executed}${invocationId ? `, invocation ${invocationId}` : ''}`,
  ].join('\n');
}

function summaryOf(reply: VerifiedReply): string {
  const what = reply.status === 202 ? 'dry run' : `served by ${headerOf(reply, HEADERS.servedBy)}`;
  const notes = [
    ...(HEADERS.deprecated in reply.headers ? ['deprecated'] : []),
    ...(HEADERS.replayed in reply.headers ? ['the first answer to this key'] : []),
  ];
  return [what, ...notes, 'receipt verified', `invocation ${reply.claims?.id}`].join(', ');
}

/** The file is made first, so that a bad path stops the call and does not lose its receipt. */
async function savingReceipt(file: string, send: () => Promise<VerifiedReply>): Promise<VerifiedReply> {
  await writeFile(file, '', { flag: 'wx' });
  let receipt: string | undefined;
  try {
    const reply = await send();
    receipt = headerOf(reply, HEADERS.receipt);
    return reply;
  } finally {
    await (receipt === undefined ? rm(file) : writeFile(file, receipt));
  }
}

export async function invoke(reference: string, argument: string, flags: InvokeFlags): Promise<void> {
  const calls = connectToCall(flags);
  const input = await inputOf(argument);
  const outgoing = outgoingOf(flags, flags.dryRun ?? false);
  const send = (): Promise<VerifiedReply> =>
    withProgress(`Calling ${reference}`, '', () => calls.send(reference, input, outgoing));
  const reply = await (flags.receipt === undefined ? send() : savingReceipt(flags.receipt, send));
  const receipt = headerOf(reply, HEADERS.receipt);

  const proof = { invocationId: headerOf(reply, HEADERS.invocationId), receipt, claims: reply.claims };
  if (reply.status >= 300) {
    const error = errorOf(reply);
    if (flags.output === 'text' || !error.problem) throw new Error(explain(error), { cause: error });
    process.exitCode = 1;
    return printJson({ problem: error.problem, ...proof });
  }
  if (flags.output === 'json') {
    return printJson({ ...(reply.status === 202 ? jsonOf<object>(reply) : { output: jsonOf(reply) }), ...proof });
  }
  // A file or pipe gets the very bytes that the receipt proves.
  if (process.stdout.isTTY) printJson(jsonOf(reply));
  else process.stdout.write(reply.body);
  console.error(printable(summaryOf(reply)));
}

import { statSync } from 'node:fs';
import type { Fault, Findings } from '../../ledger/findings.ts';
import { rememberedKeys } from '../../ledger/query.ts';
import { verifyBundle } from '../../ledger/verify-bundle.ts';
import { verifyStore } from '../../ledger/verify-store.ts';
import { printable, printJson } from '../caller/terminal.ts';
import type { OutputFlags } from '../commands/connection-options.ts';
import { counted, withProgress } from '../progress.ts';
import { linesOf, readJwks, readTokens } from './files.ts';
import { type StoreFlags, withStore } from './store.ts';

export interface VerifyLogFlags extends StoreFlags, OutputFlags {
  readonly jwks?: string;
  readonly receipt?: readonly string[];
  readonly checkpoint?: readonly string[];
}

export async function verifyLog(bundle: string | undefined, flags: VerifyLogFlags): Promise<void> {
  const { receipt = [], checkpoint = [] } = flags;
  if (bundle && checkpoint.length > 0) throw new Error('a bundle holds no chains, so --checkpoint needs a store');
  if (bundle && statSync(bundle).isDirectory())
    throw new Error(`${bundle} is a folder: for a store, give --data ${bundle}`);
  if (bundle && flags.data !== undefined) throw new Error('give a bundle or --data, not both');
  const jwks = flags.jwks === undefined ? undefined : await readJwks(flags.jwks);
  const anchors = (await Promise.all([...receipt, ...checkpoint].map(readTokens))).flat();
  const findings = await withProgress('Verifying', bundle ? 'lines' : 'records', (report) =>
    bundle
      ? verifyBundle(counted(linesOf(bundle), report), jwks, anchors)
      : withStore(flags, async (store) => verifyStore(store, jwks ?? (await rememberedKeys(store)), anchors, report)),
  );

  const valid = findings.faultCount === 0;
  const keysFrom = flags.jwks ?? (bundle ? 'the bundle itself' : 'the store itself');
  if (!valid) process.exitCode = 1;
  if (flags.output === 'json') return printJson(Object.assign({ valid, keysFrom }, findings));

  for (const fault of findings.faults) console.log(printable(describe(fault)));
  console.log(summary(findings));
  console.log(`Keys, from ${keysFrom}: ${findings.keys.join(', ') || 'none was used'}.`);
  if (!jwks) console.log('Whoever can rewrite the log can replace those keys too: give your own copy with --jwks.');
  if (anchors.length > 0) console.log(`Compared with ${anchors.length} receipt(s) or checkpoint(s).`);
  else if (!bundle) console.log('The newest records could have been cut off unseen: give --checkpoint or --receipt.');
}

function summary({ calls, counted: refusals, withoutPayloads, faultCount }: Findings): string {
  const verdict = faultCount === 0 ? 'Verified' : `FAILED with ${faultCount} fault(s)`;
  const parts = [`${calls} record(s)`];
  if (withoutPayloads > 0) parts.push(`${withoutPayloads} of them without their payloads`);
  if (refusals > 0) parts.push(`and ${refusals} refusal(s) that were only counted`);
  return `${verdict}: ${parts.join(', ')}.`;
}

function describe({ line, chain, seq, id, message }: Fault): string {
  const place = Object.entries({ line, chain, group: seq, invocation: id })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name} ${JSON.stringify(value)}`);
  return place.length > 0 ? `${place.join(', ')}: ${message}` : message;
}

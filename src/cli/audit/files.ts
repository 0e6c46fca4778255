import { open, readFile } from 'node:fs/promises';
import type { Jwks } from '../../ledger/receipt.ts';
import { parseJwks } from '../../sdk/keys.ts';

/** Every head begins with `{"chain"`, which tells a receipt from a skill's version. */
const TOKEN = /\bv1\.eyJjaGFpbi[\w.-]+/g;

export async function readJwks(file: string): Promise<Jwks> {
  return parseJwks(await readFile(file), file);
}

export async function* linesOf(file: string): AsyncGenerator<string> {
  yield* (await open(file)).readLines();
}

/** The receipts and checkpoints in a file, be they alone, in saved headers, in JSON or in a gateway's log. */
export async function readTokens(file: string): Promise<string[]> {
  const tokens = new Set<string>();
  for await (const line of linesOf(file)) for (const token of line.match(TOKEN) ?? []) tokens.add(token);
  if (tokens.size === 0) throw new Error(`${file} holds no receipt or checkpoint`);
  return [...tokens];
}

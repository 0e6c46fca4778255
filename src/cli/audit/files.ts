import { open, readFile } from 'node:fs/promises';
import { messageOf } from '../../api/problem.ts';
import type { Jwks } from '../../ledger/receipt.ts';

/** Every head begins with `{"chain"`, which tells a receipt from a skill's version. */
const TOKEN = /\bv1\.eyJjaGFpbi[\w.-]+/g;

export async function readJwks(file: string): Promise<Jwks> {
  const text = await readFile(file, 'utf8');
  try {
    const jwks = JSON.parse(text.trim()) as Jwks;
    if (!jwks.keys.some((key) => key.crv === 'Ed25519')) throw new Error('it has no Ed25519 key');
    return jwks;
  } catch (error) {
    throw new Error(`${file} is not a key set like /.well-known/jwks.json: ${messageOf(error)}`, { cause: error });
  }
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

import { type Claims, type Jwks, ReceiptError, verifyReceipt } from '../../ledger/receipt.ts';
import { request } from '../http.ts';
import { bytesOf, type Invocation, type Part, PARTS } from './invocation.ts';

/** Members of an invocation that are not claims. */
const AROUND_THE_CLAIMS = new Set([...PARTS, 'notes', 'payloads', 'pruned', 'receipt', 'children']);

export type Verdict =
  | { readonly valid: true; readonly key: string; readonly findings: readonly string[] }
  | { readonly valid: false; readonly reason: string };

/** Checks the receipt, and that what the page shows beside it is what was signed. */
export async function checkReceipt(call: Invocation): Promise<Verdict> {
  if (!isSecureContext) await import('./plain-http-crypto.ts');
  const jwks = await request<Jwks>('.well-known/jwks.json');
  try {
    const { claims, head } = await verifyReceipt(call.receipt, jwks);
    compareFacts(call, claims);
    const payloads = await Promise.all(PARTS.map((part) => checkPayload(call, claims, part)));
    return { valid: true, key: head.key, findings: ['The record and its verdicts are as signed.', ...payloads.flat()] };
  } catch (error) {
    if (error instanceof ReceiptError) return { valid: false, reason: error.message };
    throw error;
  }
}

function compareFacts(call: Invocation, claims: Claims): void {
  const [shown, signed] = [new Map(Object.entries(call)), new Map(Object.entries(claims))];
  for (const name of new Set([...shown.keys(), ...signed.keys()]).difference(AROUND_THE_CLAIMS)) {
    if (JSON.stringify(shown.get(name)) === JSON.stringify(signed.get(name))) continue;
    throw new ReceiptError('claims', `the record's ${name} is not the one that was signed`);
  }
}

async function checkPayload(call: Invocation, claims: Claims, part: Part): Promise<string[]> {
  const [bytes, claim] = [bytesOf(call, part), claims[part]];
  if (!bytes) return claim ? [`The ${part} is not shown, so it was not checked.`] : [];
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
  const signed = digest.toBase64({ alphabet: 'base64url', omitPadding: true }) === (claim?.redacted ?? claim?.sha256);
  // Blinding decides which of the bytes are shown.
  if (!signed || call.payloads[part]?.blinded !== claim?.blinded) {
    throw new ReceiptError(part, `the ${part} is not the one that was signed`);
  }
  return [`The ${claim?.redacted ? 'redacted ' : ''}${part} matches its signed digest.`];
}

import type { JsonObject } from '../../api/json.ts';
import type { Claims, PayloadClaim } from '../../ledger/receipt.ts';

export const PARTS = ['input', 'output'] as const;
export type Part = (typeof PARTS)[number];

/** What `GET /invocations/{id}` answers, without the parsed payloads: only their bytes can be checked. */
export interface Invocation extends Omit<Claims, Part | 'notes'> {
  readonly payloads: Readonly<Partial<Record<Part, PayloadClaim & { readonly base64?: string }>>>;
  readonly notes?: JsonObject & { readonly problem?: { readonly detail: string } };
  readonly pruned: boolean;
  readonly receipt: string;
  readonly children: readonly Invocation[];
}

export function bytesOf({ payloads }: Invocation, part: Part): Uint8Array<ArrayBuffer> | undefined {
  const base64 = payloads[part]?.base64;
  return base64 === undefined ? undefined : Uint8Array.fromBase64(base64);
}

/** The call and all its descendants, each after its parent. */
export function callsOf(call: Invocation, depth = 0): { call: Invocation; depth: number }[] {
  return [{ call, depth }, ...call.children.flatMap((child) => callsOf(child, depth + 1))];
}

export function nameOf({ skill, requested }: Pick<Claims, 'skill' | 'requested'>): string {
  return skill ?? requested ?? '';
}

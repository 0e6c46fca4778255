import { familyOf, majorOf } from '../api/id.ts';
import { HEADERS } from '../api/names.ts';
import { messageOf } from '../api/problem.ts';
import type { Claims } from '../ledger/receipt.ts';
import { SkillgateError } from './errors.ts';
import { TrustedKeys, type KeyOptions } from './keys.ts';
import { errorOf, headerOf, Transport, type Outgoing, type Reply, type TransportOptions } from './transport.ts';

export interface ClientOptions extends TransportOptions, KeyOptions {}

export interface CallOptions {
  /** Groups calls for budgets and in the audit log. */
  readonly sessionId?: string;
  /** For 24 hours, a repeat with the same key and input gets the first answer and runs nothing. */
  readonly idempotencyKey?: string;
  /** Can only shorten the skill's own timeout. */
  readonly timeoutMs?: number;
  /** Recorded beside the verified identity, as a claim. */
  readonly agentId?: string;
  readonly traceparent?: string;
  readonly signal?: AbortSignal;
}

export interface VerifiedReply extends Reply {
  /** Absent only for a failure that the gateway did not record. */
  readonly claims: Claims | undefined;
}

const OUTCOMES: Readonly<Record<number, Claims['outcome']>> = { 200: 'ok', 202: 'dry_run' };

export function outgoingOf(options: CallOptions, dryRun: boolean): Pick<Outgoing, 'headers' | 'signal'> {
  const headers = {
    'content-type': 'application/json',
    [HEADERS.sessionId]: options.sessionId,
    [HEADERS.idempotencyKey]: options.idempotencyKey,
    [HEADERS.timeoutMs]: options.timeoutMs?.toString(),
    [HEADERS.agentId]: options.agentId,
    [HEADERS.dryRun]: dryRun ? 'true' : undefined,
    traceparent: options.traceparent,
  };
  return { headers, signal: options.signal };
}

export function skillPath(reference: string): string {
  return `/skills/${encodeURIComponent(reference).replaceAll('%3A', ':')}`;
}

export function badReceipt(cause: unknown, about: { invocationId?: string; receipt?: string } = {}): SkillgateError {
  const message = `the answer was withheld, since its receipt does not prove it: ${messageOf(cause)}`;
  return new SkillgateError('bad_receipt', message, { ...about, executed: 'unknown', retryable: false, cause });
}

export function expectClaim(name: string, signed: string | undefined, expected: string | undefined): void {
  if (signed !== expected) throw new Error(`its ${name} is ${signed}, not ${expected}`);
}

/** With `anyRelease`, the receipt may name any release of the major version or family that was asked for. */
export function expectSkill({ requested, skill = '' }: Claims, reference: string, anyRelease: boolean): void {
  if (anyRelease && [majorOf(skill), familyOf(skill)].includes(majorOf(reference))) return;
  expectClaim('skill', requested ?? skill, reference);
}

/** Makes REST calls, and lets an answer through only if its receipt is for this very call. */
export class Calls {
  readonly transport: Transport;
  readonly keys: TrustedKeys;

  constructor(options: ClientOptions) {
    this.transport = new Transport(options);
    this.keys = new TrustedKeys(this.transport, options);
  }

  /** Resolves with failures too. Any 2xx is a proven 200 or 202. */
  async send(reference: string, input: Uint8Array, { headers, signal }: Outgoing = {}): Promise<VerifiedReply> {
    await this.keys.prepare();
    const outgoing = { method: 'POST', headers, body: input, signal };
    const reply = await this.transport.send(`${skillPath(reference)}/invoke`, outgoing);
    const receipt = headerOf(reply, HEADERS.receipt);
    const invocationId = headerOf(reply, HEADERS.invocationId);
    const failed = reply.status >= 300;
    if (failed && receipt === undefined) return { ...reply, claims: undefined };
    try {
      if (receipt === undefined) throw new Error('there is none');
      // A call may be refused before its input is read, and only a skill's own output is signed.
      const evidence = failed ? {} : { input, output: reply.status === 202 ? undefined : reply.body };
      const claims = await this.keys.verify(receipt, evidence);
      expectClaim('invocation', claims.id, invocationId);
      expectClaim('outcome', claims.outcome, failed ? errorOf(reply).code : OUTCOMES[reply.status]);
      // A repeat under a key gets the first call's receipt, which may be from before a rollout.
      if (!failed) expectSkill(claims, reference, Boolean(headers?.[HEADERS.idempotencyKey]));
      if (claims.outcome === 'ok') {
        expectClaim('answering skill', claims.servedBy ?? claims.skill, headerOf(reply, HEADERS.servedBy));
      }
      return { ...reply, claims };
    } catch (cause) {
      throw badReceipt(cause, { invocationId, receipt });
    }
  }
}

import { HEADERS } from '../api/names.ts';
import type { Claims } from '../ledger/receipt.ts';
import { Calls, outgoingOf, type CallOptions, type ClientOptions, type VerifiedReply } from './calls.ts';
import { describeSkill, listSkills, type ListOptions, type SkillDetail, type SkillSummary } from './catalog.ts';
import { errorOf, headerOf } from './transport.ts';
import { decode, encode } from './values.ts';

interface Signature {
  readonly input: unknown;
  readonly output: unknown;
}

/** What a skill answered, with the proof. */
export interface Result<Output> {
  readonly output: Output;
  /** The exact id that answered: a substitute's, after a route or a fallback. */
  readonly servedBy: string;
  readonly deprecated: boolean;
  /** This is the first answer to the same idempotency key. */
  readonly replayed: boolean;
  readonly claims: Claims;
  /** With `bytes`, all that `skillgate verify` needs to prove the call later. */
  readonly receipt: string;
  readonly bytes: { readonly input: Uint8Array; readonly output: Uint8Array };
}

/** The first write that a call would have made. */
export interface Plan {
  readonly wouldRun: { readonly skill: string; readonly input: unknown };
}

function resultOf<Output>(input: Buffer, reply: VerifiedReply): Result<Output> {
  if (reply.status !== 200) throw errorOf(reply, decode);
  return {
    output: decode(reply.body),
    servedBy: headerOf(reply, HEADERS.servedBy) as string,
    deprecated: HEADERS.deprecated in reply.headers,
    replayed: HEADERS.replayed in reply.headers,
    claims: reply.claims as Claims,
    receipt: headerOf(reply, HEADERS.receipt) as string,
    bytes: { input, output: reply.body },
  };
}

/**
 * Calls skills, and checks each answer's receipt against the bytes that were sent and received.
 * `Skills` maps references to their `input` and `output` types.
 */
export class SkillgateClient<Skills extends Record<keyof Skills, Signature> = Record<string, Signature>> {
  readonly #calls: Calls;

  constructor(options: ClientOptions) {
    this.#calls = new Calls(options);
  }

  /** Rejects with a `SkillgateError`, or with the signal's reason. It never repeats a call that may have run. */
  async invoke<Id extends keyof Skills & string>(
    reference: Id,
    input: Skills[Id]['input'],
    options: CallOptions = {},
  ): Promise<Result<Skills[Id]['output']>> {
    const bytes = encode(input);
    return resultOf(bytes, await this.#calls.send(reference, bytes, outgoingOf(options, false)));
  }

  /** Runs a call up to its first write. One that writes nothing gives its result. */
  async dryRun<Id extends keyof Skills & string>(
    reference: Id,
    input: Skills[Id]['input'],
    options: CallOptions = {},
  ): Promise<Plan | Result<Skills[Id]['output']>> {
    const bytes = encode(input);
    const reply = await this.#calls.send(reference, bytes, outgoingOf(options, true));
    return reply.status === 202 ? { wouldRun: decode<Plan>(reply.body).wouldRun } : resultOf(bytes, reply);
  }

  /** The skills that this caller may call. */
  list(options?: ListOptions): Promise<SkillSummary[]> {
    return listSkills(this.#calls.transport, options);
  }

  describe(reference: string): Promise<SkillDetail> {
    return describeSkill(this.#calls.transport, reference);
  }
}

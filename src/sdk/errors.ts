import type { Executed, ProblemCode, ProblemDocument, SchemaFault } from '../api/problem.ts';

/** The gateway's codes, and three for faults on the way: no answer, one that is not the gateway's, one that is unproven. */
export type ErrorCode = ProblemCode | 'unreachable' | 'bad_response' | 'bad_receipt';

export interface ErrorFacts {
  readonly executed: Executed;
  readonly retryable: boolean;
  readonly problem?: ProblemDocument;
  readonly invocationId?: string;
  readonly receipt?: string;
  readonly retryAfterSeconds?: number;
  readonly cause?: unknown;
}

/** A request that gave no verified answer. */
export class SkillgateError extends Error {
  override readonly name = 'SkillgateError';
  readonly code: ErrorCode;
  /** Whether the skill ran. Repeat a write only after `no`, or with the same idempotency key. */
  readonly executed: Executed;
  readonly retryable: boolean;
  /** The gateway's whole answer, with members such as `fallback`, `step` and `nearMatches`. */
  readonly problem: ProblemDocument | undefined;
  readonly invocationId: string | undefined;
  readonly receipt: string | undefined;
  readonly retryAfterSeconds: number | undefined;

  constructor(code: ErrorCode, message: string, facts: ErrorFacts) {
    super(message, 'cause' in facts ? { cause: facts.cause } : undefined);
    this.code = code;
    this.executed = facts.executed;
    this.retryable = facts.retryable;
    this.problem = facts.problem;
    this.invocationId = facts.invocationId;
    this.receipt = facts.receipt;
    this.retryAfterSeconds = facts.retryAfterSeconds;
  }

  /** Each place where the input broke the schema. */
  get errors(): readonly SchemaFault[] {
    return this.problem?.errors ?? [];
  }
}

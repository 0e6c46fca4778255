import type { Json } from './json.ts';

/** Every way that a call can fail. `blame` says whose fault it is, which breakers and canaries depend on. */
export const PROBLEMS = {
  invalid_json: { status: 400, retryable: false, blame: 'caller', title: 'The body is not strict JSON' },
  invalid_input: { status: 400, retryable: false, blame: 'caller', title: 'The input is not valid' },
  unauthenticated: { status: 401, retryable: false, blame: 'caller', title: 'The caller is not identified' },
  forbidden: { status: 403, retryable: false, blame: 'caller', title: 'The caller is not allowed to do this' },
  not_found: { status: 404, retryable: false, blame: 'caller', title: 'There is nothing at this address' },
  skill_not_found: { status: 404, retryable: false, blame: 'caller', title: 'No such skill' },
  skill_disabled: { status: 404, retryable: false, blame: 'caller', title: 'The skill is disabled' },
  method_not_allowed: { status: 405, retryable: false, blame: 'caller', title: 'The method is not allowed here' },
  idempotency_conflict: {
    status: 409,
    retryable: false,
    blame: 'caller',
    title: 'The key was used with another input',
  },
  conflict: { status: 409, retryable: false, blame: 'caller', title: 'The request clashes with what exists' },
  in_progress: { status: 409, retryable: true, blame: 'caller', title: 'A call with this key is still running' },
  too_large: { status: 413, retryable: false, blame: 'caller', title: 'The input is too large' },
  skill_rejected: { status: 422, retryable: false, blame: 'caller', title: 'The skill rejected the input' },
  rate_limited: { status: 429, retryable: true, blame: 'caller', title: 'Too many calls' },
  budget_exceeded: { status: 429, retryable: false, blame: 'caller', title: 'The budget is spent' },
  cancelled: { status: 499, retryable: false, blame: 'caller', title: 'The caller hung up' },
  internal_error: { status: 500, retryable: false, blame: 'gateway', title: 'The gateway failed' },
  skill_failed: { status: 502, retryable: true, blame: 'skill', title: 'The skill failed' },
  invalid_output: { status: 502, retryable: false, blame: 'skill', title: 'The output broke the contract' },
  verification_failed: { status: 502, retryable: false, blame: 'skill', title: 'The output failed a check' },
  skill_unavailable: { status: 503, retryable: true, blame: 'skill', title: 'The skill is unavailable' },
  overloaded: { status: 503, retryable: true, blame: 'gateway', title: 'Too many calls are waiting' },
  audit_unavailable: { status: 503, retryable: true, blame: 'gateway', title: 'The call cannot be recorded' },
  timeout: { status: 504, retryable: true, blame: 'skill', title: 'The deadline passed' },
} as const;

export type ProblemCode = keyof typeof PROBLEMS;

/** Whether the skill ran. A write may be repeated only after `no`. */
export type Executed = 'no' | 'yes' | 'unknown';

/** One place where a value breaks a schema, worded so that a model can correct its call. */
export interface SchemaFault {
  readonly pointer: string;
  readonly message: string;
}

/** What a code alone does not tell a diagnosis. `paused`: the breaker held the call back. */
export type Symptom = 'paused' | 'secret' | 'unreachable' | 'memory';

export interface ProblemOptions {
  readonly executed?: Executed;
  readonly retryable?: boolean;
  readonly retryAfterSeconds?: number;
  readonly errors?: readonly SchemaFault[];
  /** Further members of the problem document, such as `fallback` or `step`. */
  readonly members?: Readonly<Record<string, Json>>;
  readonly symptom?: Symptom;
  /** For the operator's log, never for the caller. */
  readonly cause?: unknown;
}

/** A failure that the caller is told about, as an RFC 9457 problem. */
export class Problem extends Error {
  readonly code: ProblemCode;
  readonly options: ProblemOptions;

  constructor(code: ProblemCode, detail: string, options: ProblemOptions = {}) {
    super(detail, { cause: options.cause });
    this.code = code;
    this.options = options;
  }

  get status(): number {
    return PROBLEMS[this.code].status;
  }

  get executed(): Executed {
    return this.options.executed ?? 'no';
  }

  get retryable(): boolean {
    return this.options.retryable ?? PROBLEMS[this.code].retryable;
  }

  with(options: ProblemOptions, detail: string = this.message): Problem {
    const members = { ...this.options.members, ...options.members };
    return new Problem(this.code, detail, { ...this.options, ...options, members });
  }

  toJSON(): ProblemDocument {
    return {
      type: `urn:skillgate:problem:${this.code}`,
      title: PROBLEMS[this.code].title,
      status: this.status,
      detail: this.message,
      code: this.code,
      retryable: this.retryable,
      executed: this.executed,
      errors: this.options.errors,
      ...this.options.members,
    };
  }
}

export interface ProblemDocument {
  readonly type: string;
  readonly title: string;
  readonly status: number;
  readonly detail: string;
  readonly code: ProblemCode;
  readonly retryable: boolean;
  readonly executed: Executed;
  readonly errors?: readonly SchemaFault[];
  readonly [member: string]: unknown;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** What the sandbox and a command need to know about a call, beside its input. */
export interface Call {
  readonly agent?: string;
  readonly invocationId?: string;
  readonly traceparent?: string;
  readonly timeoutMs: number;
  /** Aborts at the deadline, or when the caller hangs up. */
  readonly signal: AbortSignal;
}

import { HEADERS } from '../api/names.ts';
import { Problem } from '../api/problem.ts';
import type { SignedRequest } from '../identity/caller.ts';

export type RequestHeaders = Readonly<Record<string, string | string[] | undefined>>;

export interface Received extends SignedRequest {
  /** The skill's input: over REST the whole body, over MCP a part of it. */
  readonly input: Buffer;
}

/** A call as a face of the gateway hands it to the pipeline. */
export interface CallRequest {
  readonly via: 'rest' | 'mcp';
  readonly reference: string;
  readonly source: string;
  readonly headers: RequestHeaders;
  /** Called only once the caller is identified, so that strangers cannot make the gateway hold their bodies. */
  receive(): Received | Promise<Received>;
  onHangUp(listener: () => void): void;
}

/** What the caller is told. */
export interface Answer {
  readonly status: number;
  /** JSON: the skill's own bytes if the status is 200, a plan if it is 202, and otherwise a problem. */
  readonly body: Buffer;
  readonly invocationId: string;
  /** Absent only if the call could not be recorded, or was one of a flood. */
  receipt?: string;
  readonly servedBy?: string;
  readonly deprecated?: boolean;
  readonly retryAfterSeconds?: number;
  /** This is the first answer to the same `Idempotency-Key`. */
  readonly replayed?: boolean;
}

export interface CallOptions {
  readonly claimedAgent?: string;
  readonly session?: string;
  readonly idempotencyKey?: string;
  readonly timeoutMs?: number;
  readonly dryRun?: boolean;
}

export const MAX_LABEL_LENGTH = 256;

function label(value: RequestHeaders[string], name: string): string | undefined {
  if (value === undefined || value === '') return undefined;
  if (typeof value === 'string' && value.length <= MAX_LABEL_LENGTH) return value;
  throw new Problem('invalid_input', `${name} must be one value of at most ${MAX_LABEL_LENGTH} characters`);
}

function milliseconds(value: RequestHeaders[string]): number | undefined {
  if (value === undefined) return undefined;
  if (/^[1-9]\d*$/.test(String(value))) return Number(value);
  throw new Problem('invalid_input', 'Skill-Timeout-Ms must be a whole number of milliseconds, above 0');
}

function flag(value: RequestHeaders[string]): boolean {
  if (value === undefined) return false;
  const word = String(value).toLowerCase();
  // Guessing wrong here would run a write that the caller only meant to rehearse.
  if (word !== 'true' && word !== 'false') throw new Problem('invalid_input', 'Skill-Dry-Run must be true or false');
  return word === 'true';
}

export function readOptions(headers: RequestHeaders): CallOptions {
  return {
    claimedAgent: label(headers[HEADERS.agentId], 'X-Agent-ID'),
    session: label(headers[HEADERS.sessionId], 'X-Session-ID'),
    idempotencyKey: label(headers[HEADERS.idempotencyKey], 'Idempotency-Key'),
    timeoutMs: milliseconds(headers[HEADERS.timeoutMs]),
    dryRun: flag(headers[HEADERS.dryRun]),
  };
}

import type { Json } from '../api/json.ts';
import { messageOf, Problem, type ProblemCode } from '../api/problem.ts';
import type { Template } from '../contract/template.ts';
import type { Via } from '../ledger/record.ts';
import type { Call } from './call.ts';

/** An output that has passed its skill's schema and hooks. */
export interface Verified {
  readonly bytes: Buffer;
  readonly value: Json;
  /** The action that the output names has been performed already. */
  readonly acted?: boolean;
}

/** Rejects if an output that is about to be acted on breaks another skill's contract. */
export type Vouch = (output: Buffer) => Promise<void>;

/** The one way in which a skill calls another. */
export type CallChild = (parent: Call, via: Via, reference: string, input: Buffer, vouch?: Vouch) => Promise<Verified>;

/** Ends a dry run at its first write. */
export class DryRunStop extends Error {
  readonly skill: string;
  readonly input: Json;

  constructor(skill: string, input: Json) {
    super(`${skill} would have run`);
    this.skill = skill;
    this.input = input;
  }
}

/** The parent's author chose the child and its input, so these are not the caller's mistakes. */
const PARENTS_FAULT: Partial<Record<ProblemCode, ProblemCode>> = {
  invalid_json: 'skill_failed',
  invalid_input: 'skill_failed',
  too_large: 'skill_failed',
  skill_not_found: 'skill_unavailable',
  skill_disabled: 'skill_unavailable',
};

/** A child's failure as its parent reports it. `role` is how the parent knows the child, such as `step "score"`. */
export function childFailure(error: unknown, role: string, members: Readonly<Record<string, Json>> = {}): unknown {
  if (!(error instanceof Problem)) return error;
  // The child's fallback value meets the child's schema, not the parent's.
  const { fallback: _fallback, ...kept } = error.options.members ?? {};
  const { retryable, options } = error;
  return new Problem(PARENTS_FAULT[error.code] ?? error.code, `${role} failed: ${error.message}`, {
    retryable,
    retryAfterSeconds: options.retryAfterSeconds,
    members: { ...kept, ...members },
  });
}

export function render(template: Template, scope: Record<string, Json | undefined>): Json {
  try {
    const value = template.render(scope);
    if (value === undefined) throw new Error('the value that its template names is missing');
    return value;
  } catch (error) {
    throw new Problem('skill_failed', messageOf(error), { retryable: false });
  }
}

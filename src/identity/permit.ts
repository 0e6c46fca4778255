import type { Json } from '../api/json.ts';
import { Problem } from '../api/problem.ts';
import type { Budgets } from './budgets.ts';
import type { Attempt, Caller, Charge, Guarded, Permit } from './caller.ts';
import type { Grant } from './grants.ts';
import { type Rate, type RateLimits, rateOf } from './rate-limits.ts';
import { type Demand, demandsOf, type Signatures } from './signatures.ts';

/** What permits share, and what outlives any change to the grants. */
export interface Guards {
  readonly rates: RateLimits;
  readonly budgets: Budgets;
  readonly signatures: Signatures;
  readonly requireSignatures: boolean;
}

/** Whether one source, a grant or a trusted token, holds all that the skill requires. Sources never add up. */
export function suffices(permissions: ReadonlySet<string> | undefined, skill: Guarded): boolean {
  return permissions !== undefined && skill.requiredPermissions.every((required) => permissions.has(required));
}

interface Limits {
  readonly rates: readonly Rate[];
  readonly budgeted: readonly Grant[];
}

function limitsOf(grants: readonly Grant[], caller: Caller): Limits {
  return {
    rates: grants.flatMap((grant) => rateOf(grant, caller.id) ?? []),
    budgeted: grants.filter(({ spec }) => (spec.budget?.perDay ?? spec.budget?.perSession) !== undefined),
  };
}

/** One grant is enough to allow a call, and every grant that covers the call restricts it. */
export class GrantPermit implements Permit {
  readonly #caller: Caller;
  readonly #skill: Guarded;
  readonly #guards: Guards;
  readonly #conditional: readonly Grant[];
  readonly #limited: readonly Grant[];
  readonly #needsNoCondition: boolean;
  /** Known in advance, unless a limit depends on the input. */
  readonly #limits: Limits | undefined;
  readonly #demands: readonly Demand[];

  /** `grants` are all that name the caller and cover the skill. One of them, or the caller's token, suffices. */
  constructor(caller: Caller, skill: Guarded, grants: readonly Grant[], guards: Guards) {
    this.#caller = caller;
    this.#skill = skill;
    this.#guards = guards;
    this.#conditional = grants.filter(({ when }) => when);
    this.#limited = grants.filter(({ spec }) => spec.rateLimit ?? spec.budget);
    this.#needsNoCondition =
      this.#conditional.length === 0 || grants.some(({ when, permissions }) => !when && suffices(permissions, skill));
    this.#limits = this.#limited.some(({ when }) => when) ? undefined : limitsOf(this.#limited, caller);
    this.#demands = demandsOf(grants);
  }

  admit(attempt: Attempt): Promise<Charge | undefined> | undefined {
    if (!this.#needsNoCondition) this.#checkConditions(attempt.input);
    if (this.#demands.length === 0 && !this.#guards.requireSignatures) return this.#applyLimits(attempt);
    return this.#guards.signatures.require(attempt.request, this.#demands).then(() => this.#applyLimits(attempt));
  }

  #checkConditions(input: Json): void {
    const isTrusted = suffices(this.#caller.permissions, this.#skill);
    const candidates = this.#conditional.filter(({ permissions }) => isTrusted || suffices(permissions, this.#skill));
    if (candidates.some(({ when }) => when?.(input))) return;
    const conditions = candidates.map(({ name, spec }) => `${name} (${spec.when})`).join(' or ');
    throw new Problem('forbidden', `The input does not meet the condition of the grant ${conditions}.`);
  }

  #applyLimits({ input, session, cost }: Attempt): Promise<Charge> | undefined {
    const { rates, budgeted } = this.#limits ?? this.#limitsFor(input);
    if (rates.length > 0) this.#guards.rates.take(rates);
    if (budgeted.length === 0 || cost === 0) return undefined;
    return this.#guards.budgets.charge(budgeted, this.#caller.id, session, cost);
  }

  #limitsFor(input: Json): Limits {
    const covering = this.#limited.filter(({ when }) => when?.(input) ?? true);
    return limitsOf(covering, this.#caller);
  }
}

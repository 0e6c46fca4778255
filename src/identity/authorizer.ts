import { Problem } from '../api/problem.ts';
import type { GrantEntry } from '../registry/entry.ts';
import type { Registry } from '../registry/registry.ts';
import type { Store } from '../store/store.ts';
import { Budgets } from './budgets.ts';
import type { Authorizer, Caller, Guarded, Permit, Scope, SignedRequest } from './caller.ts';
import { compileGrant, type Grant, GrantIndex } from './grants.ts';
import { GrantPermit, type Guards, suffices } from './permit.ts';
import { RateLimits } from './rate-limits.ts';
import { demandsOf, Signatures } from './signatures.ts';
import { nameOf } from './subjects.ts';

export interface AuthorizerOptions {
  readonly registry: Pick<Registry, 'grants' | 'grantsVersion'>;
  /** Skillgate's own namespace, whose grants reach all others. */
  readonly namespace: string;
  readonly store: Store;
  readonly requireSignatures: boolean;
}

/** What one version of the grants says of one caller. */
interface Standing {
  readonly grants: readonly Grant[];
  /** A permit, or the reason for refusing one. */
  readonly decisions: WeakMap<Guarded, Permit | string>;
}

/** All that a change to any grant makes stale. */
interface Snapshot {
  readonly version: number;
  readonly index: GrantIndex;
  readonly standings: WeakMap<Caller, Standing>;
  readonly references: WeakMap<Guarded, Map<string, boolean>>;
}

function remember<Key, Value>(
  memory: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => Value,
): Value {
  let value = memory.get(key);
  if (value === undefined) memory.set(key, (value = make()));
  return value;
}

function explainRefusal(caller: Caller, skill: Guarded, covering: readonly Grant[]): string {
  const [fewest] = [caller.permissions, ...covering.map(({ permissions }) => permissions)]
    .filter((held) => held !== undefined)
    .map((held) => skill.requiredPermissions.filter((required) => !held.has(required)))
    .sort((a, b) => a.length - b.length);
  if (!fewest) return `No SkillGrant lets ${caller.id} call ${skill.id}.`;
  return `${caller.id} lacks ${fewest.join(', ')} for ${skill.id}. One grant must hold every required permission.`;
}

class GrantAuthorizer implements Authorizer {
  readonly #options: AuthorizerOptions;
  readonly #guards: Guards;
  readonly #compiled = new WeakMap<GrantEntry, Grant>();
  #snapshot: Snapshot | undefined;

  constructor(options: AuthorizerOptions) {
    const { store, requireSignatures } = options;
    this.#options = options;
    this.#guards = {
      rates: new RateLimits(),
      budgets: new Budgets(store),
      signatures: new Signatures(store),
      requireSignatures,
    };
  }

  permit(caller: Caller, skill: Guarded): Permit {
    const { grants, decisions } = this.#standingOf(caller);
    const decision = remember(decisions, skill, () => {
      const covering = grants.filter((grant) => grant.covers(skill));
      if (!this.allows(caller, skill)) return explainRefusal(caller, skill, covering);
      return new GrantPermit(caller, skill, covering, this.#guards);
    });
    if (typeof decision === 'string') throw new Problem('forbidden', decision);
    return decision;
  }

  /** Keeps no answers: lists ask about every skill, and memory would grow with callers times skills. */
  allows(caller: Caller, skill: Guarded): boolean {
    if (suffices(caller.permissions, skill)) return true;
    return this.#standingOf(caller).grants.some((grant) => grant.covers(skill) && suffices(grant.permissions, skill));
  }

  allowsReference(namespace: string, skill: Guarded): boolean {
    if (namespace === skill.namespace) return true;
    const { index, references } = this.#current();
    const known = remember(references, skill, () => new Map<string, boolean>());
    return remember(known, namespace, () =>
      index.naming([nameOf({ namespace })]).some((grant) => !grant.when && grant.covers(skill)),
    );
  }

  scopesOf(caller: Caller, permission: string): readonly Scope[] {
    if (caller.permissions?.has(permission)) return [{ patterns: ['*'] }];
    const { grants } = this.#standingOf(caller);
    return grants.filter(({ when, permissions }) => !when && permissions.has(permission)).map(({ scope }) => scope);
  }

  async admitRead(caller: Caller, request: SignedRequest): Promise<readonly string[]> {
    const { signatures, requireSignatures } = this.#guards;
    const demands = demandsOf(this.#standingOf(caller).grants);
    const home = demands.find(({ namespace }) => namespace === this.#options.namespace);
    if (home) await signatures.require(request, [home]);
    const unmet: string[] = [];
    for (const demand of demands) {
      await signatures.require(request, [demand]).catch((problem: Problem) => {
        if (problem.code !== 'unauthenticated') throw problem;
        unmet.push(demand.namespace);
      });
    }
    // No key matched, so this rejects, and says why.
    if (requireSignatures && unmet.length === demands.length) await signatures.require(request, demands);
    return unmet;
  }

  #standingOf(caller: Caller): Standing {
    const { index, standings } = this.#current();
    return remember(standings, caller, () => ({ grants: index.naming(caller.subjects), decisions: new WeakMap() }));
  }

  #current(): Snapshot {
    const { registry, namespace } = this.#options;
    if (this.#snapshot?.version === registry.grantsVersion) return this.#snapshot;
    const compile = (entry: GrantEntry): Grant => remember(this.#compiled, entry, () => compileGrant(entry, namespace));
    const index = new GrantIndex(Array.from(registry.grants(), compile));
    this.#snapshot = { version: registry.grantsVersion, index, standings: new WeakMap(), references: new WeakMap() };
    return this.#snapshot;
  }
}

export function createAuthorizer(options: AuthorizerOptions): Authorizer {
  return new GrantAuthorizer(options);
}

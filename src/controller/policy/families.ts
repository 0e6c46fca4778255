import { isDeepStrictEqual } from 'node:util';
import { familyOf } from '../../api/id.ts';
import type { Claims } from './claims.ts';
import type { Contender, FamilyFacts } from './ownership.ts';

/** Who wants which family, and who has it. */
export class Families {
  readonly #claims: Claims;
  readonly #reservedDomains: ReadonlyMap<string, string>;
  readonly #onChange: (id: string) => void;
  readonly #byKey = new Map<string, readonly Contender[]>();
  readonly #byFamily = new Map<string, Set<Contender>>();

  constructor(claims: Claims, reservedDomains: ReadonlyMap<string, string>, onChange: (id: string) => void) {
    this.#claims = claims;
    this.#reservedDomains = reservedDomains;
    this.#onChange = onChange;
  }

  /** Replaces all that one resource contends for. */
  enter(key: string, contenders: readonly Contender[]): void {
    const before = this.#byKey.get(key) ?? [];
    if (isDeepStrictEqual(before, contenders)) return;
    for (const contender of before) {
      const members = this.#byFamily.get(familyOf(contender.id));
      if (members?.delete(contender) && members.size === 0) this.#byFamily.delete(familyOf(contender.id));
    }
    for (const contender of contenders) {
      const family = familyOf(contender.id);
      this.#byFamily.set(family, (this.#byFamily.get(family) ?? new Set<Contender>()).add(contender));
    }
    if (contenders.length > 0) this.#byKey.set(key, contenders);
    else this.#byKey.delete(key);
    for (const { id } of [...before, ...contenders]) this.#onChange(id);
  }

  factsOf(id: string): FamilyFacts {
    const family = familyOf(id);
    return {
      reservedFor: this.#reservedFor(id),
      claimedBy: this.#claims.ownerOf(family),
      release: this.#claims.releaseCommand(family),
      contenders: [...(this.#byFamily.get(family) ?? [])],
    };
  }

  /** Whether the family's owner would still be known after a crash. */
  isSettled(id: string): boolean {
    return (this.#reservedFor(id) ?? this.#claims.storedOwnerOf(familyOf(id))) !== undefined;
  }

  settle(id: string, namespace: string): void {
    if (!this.isSettled(id)) this.#claims.claim(familyOf(id), namespace);
  }

  get failure(): string | undefined {
    return this.#claims.failure;
  }

  #reservedFor(id: string): string | undefined {
    return this.#reservedDomains.get(id.slice(0, id.indexOf(':')));
  }
}

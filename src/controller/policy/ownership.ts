import { familyOf } from '../../api/id.ts';
import type { Trouble } from '../trouble.ts';

/** A resource that serves an id, or asks to. */
export interface Contender {
  readonly key: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly created: string;
  readonly id: string;
  readonly serving: boolean;
}

export interface FamilyFacts {
  readonly reservedFor?: string;
  readonly claimedBy?: string;
  /** The command that releases the claim. */
  readonly release?: string;
  readonly contenders: readonly Contender[];
}

/** Rests on stored facts alone, so the same contender wins after every restart. */
function byRight(a: Contender, b: Contender): number {
  return Number(b.serving) - Number(a.serving) || a.created.localeCompare(b.created) || (a.key < b.key ? -1 : 1);
}

export function idConflict(
  asker: Pick<Contender, 'key' | 'namespace' | 'id'>,
  facts: FamilyFacts,
): Trouble | undefined {
  const conflict = (message: string): Trouble => ({ reason: 'IdConflict', message });
  const family = familyOf(asker.id);
  const ranked = facts.contenders.toSorted(byRight);
  // A claim that is deleted while its family is in service does not pass to whoever asks first.
  const owner = facts.reservedFor ?? facts.claimedBy ?? ranked.find(({ serving }) => serving)?.namespace;
  if (owner !== undefined && owner !== asker.namespace) {
    const release = facts.release ? `, or have an administrator release it: ${facts.release}` : '.';
    return conflict(
      facts.reservedFor === undefined
        ? `${family} belongs to namespace ${owner}. Choose another id${release}`
        : `The domain of ${family} is reserved for namespace ${owner}. Choose another domain.`,
    );
  }
  const winner = ranked.find(({ id, namespace }) => id === asker.id && namespace === asker.namespace);
  if (!winner || winner.key === asker.key) return undefined;
  return conflict(
    `${winner.kind} ${winner.name} already has the id ${asker.id}. Change the version of one, or delete one.`,
  );
}

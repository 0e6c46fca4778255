import type { KeyObject } from 'node:crypto';
import type { GrantSpec } from '../api/grant.ts';
import { expandPattern, matchesPattern } from '../api/id.ts';
import type { Json } from '../api/json.ts';
import { compileExpression } from '../contract/expression.ts';
import { parsePublicKey } from '../contract/request-signature.ts';
import type { GrantEntry } from '../registry/entry.ts';
import type { Guarded, Scope } from './caller.ts';
import { nameOf } from './subjects.ts';

/** A SkillGrant, compiled for judging calls. */
export interface Grant {
  /** `namespace/name`. Buckets and budgets are kept under it, so they outlive edits. */
  readonly name: string;
  readonly namespace: string;
  readonly spec: GrantSpec;
  readonly subjects: readonly string[];
  readonly scope: Scope;
  readonly permissions: ReadonlySet<string>;
  readonly when: ((input: Json) => boolean) | undefined;
  /** Present if it demands a signature, even when none of its keys can be read. */
  readonly keys: readonly KeyObject[] | undefined;
  covers(skill: Guarded): boolean;
}

/** Lists test every skill, and most patterns are ruled out by their first letters. */
function matcherOf(pattern: string): (id: string) => boolean {
  const [head = ''] = pattern.split('*', 1);
  return (id) => id.startsWith(head) && matchesPattern(pattern, id);
}

function conditionOf(source: string): (input: Json) => boolean {
  try {
    const expression = compileExpression(source, ['input']);
    return (input) => expression.test({ input });
  } catch {
    // Admission refuses such a grant. One from a newer controller must allow nothing, and break no other.
    return () => false;
  }
}

export function compileGrant({ namespace, name, spec }: GrantEntry, home: string): Grant {
  const everywhere = namespace === home;
  const patterns = spec.skills.flatMap(expandPattern);
  const matchers = patterns.map(matcherOf);
  return {
    name: `${namespace}/${name}`,
    namespace,
    spec,
    subjects: spec.subjects.map(nameOf),
    scope: everywhere ? { patterns } : { namespace, patterns },
    permissions: new Set(spec.permissions),
    when: spec.when === undefined ? undefined : conditionOf(spec.when),
    keys: spec.publicKeys?.flatMap((pem) => parsePublicKey(pem) ?? []),
    covers: (skill) => (everywhere || skill.namespace === namespace) && matchers.some((matches) => matches(skill.id)),
  };
}

/** One version of the registry's grants, by the subjects that they name. */
export class GrantIndex {
  readonly #bySubject = new Map<string, Grant[]>();

  constructor(grants: Iterable<Grant>) {
    for (const grant of grants) {
      for (const subject of grant.subjects) {
        const known = this.#bySubject.get(subject);
        if (known) known.push(grant);
        else this.#bySubject.set(subject, [grant]);
      }
    }
  }

  /** Each grant once, however many of the subjects it names. */
  naming(subjects: readonly string[]): Grant[] {
    return [...new Set(subjects.flatMap((subject) => this.#bySubject.get(subject) ?? []))];
  }
}

import { distance } from 'fastest-levenshtein';
import { Problem } from '../api/problem.ts';
import type { Authorizer, Caller, Permit } from '../identity/caller.ts';
import type { Call } from './call.ts';
import { canaryFor } from './canary.ts';
import { MAX_CALL_DEPTH, MAX_CALLS_IN_TREE } from './limits.ts';
import type { Catalog } from './catalog.ts';
import type { LiveSkill } from './live-skill.ts';

const NEAR_MATCHES = 3;

function misbuilt(detail: string): Problem {
  return new Problem('skill_failed', detail, { retryable: false });
}

/** Finds the skill that a reference means, and decides whether this call may reach it. */
export class Resolver {
  readonly #catalog: Catalog;
  readonly #authorizer: Authorizer;

  constructor(catalog: Catalog, authorizer: Authorizer) {
    this.#catalog = catalog;
    this.#authorizer = authorizer;
  }

  find(reference: string, caller: Caller | undefined, from?: LiveSkill): LiveSkill {
    const skill = this.#catalog.find(reference, from?.namespace);
    if (skill) return skill;
    const nearMatches = caller && !from ? this.#near(reference, caller) : [];
    const hint = nearMatches.length > 0 ? `; did you mean ${nearMatches.join(' or ')}?` : '';
    throw new Problem('skill_not_found', `there is no skill ${reference}${hint}`, { members: { nearMatches } });
  }

  /** Sets `call.skill`. There is no permit for an example, which has no caller. */
  admit(call: Call): Permit | undefined {
    const caller = call.tree.identity?.caller;
    const from = call.parent?.skill;
    const found = this.find(call.requested, caller, from);
    const skill = found.entry.rollout ? this.#duringRollout(call, found) : found;
    call.skill = skill;
    const permit = this.#permit(caller, skill, from);
    if (skill.settings.state === 'disabled') throw new Problem('skill_disabled', `${skill.id} is disabled`);
    if (!skill.entry.serving) throw new Problem('skill_unavailable', `${skill.id} has no proven revision yet`);
    if (from) checkPlaceInTree(call, skill);
    return permit;
  }

  /** Refuses now what would be refused halfway, when the skill or an earlier step may already have written. */
  checkAhead(call: Call, skill: LiveSkill): void {
    const { hooks, chain } = skill.compiled;
    const certain = chain?.steps.filter(({ spec, when }) => !when && spec.onFailure === 'fail') ?? [];
    for (const reference of [
      ...hooks.flatMap(({ asks }) => asks?.skill ?? []),
      ...certain.map(({ spec }) => spec.skill),
    ]) {
      const callee = this.#catalog.find(reference, skill.namespace);
      if (callee) this.#permit(call.tree.identity?.caller, callee, skill);
    }
  }

  /** A canary that has no pod, or whose new id the caller has no grant for, costs the caller nothing. */
  #duringRollout(call: Call, serving: LiveSkill): LiveSkill {
    const revision = canaryFor(call, serving);
    const canary = revision && this.#catalog.of(serving.entry, revision);
    const caller = call.tree.identity?.caller;
    return canary?.reachable && caller && this.#authorizer.allows(caller, canary) ? canary : serving;
  }

  #permit(caller: Caller | undefined, skill: LiveSkill, from: LiveSkill | undefined): Permit | undefined {
    if (from && from.namespace !== skill.namespace && !this.#authorizer.allowsReference(from.namespace, skill)) {
      throw new Problem('forbidden', `no SkillGrant lets skills of namespace ${from.namespace} call ${skill.id}`);
    }
    return caller && this.#authorizer.permit(caller, skill);
  }

  #near(reference: string, caller: Caller): string[] {
    const furthest = Math.max(3, reference.length / 4);
    const scored: { skill: LiveSkill; score: number }[] = [];
    for (const skill of this.#catalog.callable) {
      const score = skill.id.includes(reference)
        ? furthest
        : distance(reference, skill.id.slice(0, reference.length + 3));
      if (score <= furthest + 2) scored.push({ skill, score });
    }
    return scored
      .sort((a, b) => a.score - b.score)
      .values()
      .filter(({ skill }) => this.#authorizer.allows(caller, skill))
      .take(NEAR_MATCHES)
      .map(({ skill }) => skill.id)
      .toArray();
  }
}

function checkPlaceInTree(call: Call, { id, entry }: LiveSkill): void {
  const ancestors = [...call.ancestors()].reverse().map(({ skill }) => skill as LiveSkill);
  const same = ({ entry: other }: LiveSkill): boolean =>
    other.name === entry.name && other.namespace === entry.namespace && other.kind === entry.kind;
  if (ancestors.some(same))
    throw misbuilt(`skills call each other in a cycle: ${[...ancestors.map((each) => each.id), id].join(' > ')}`);
  if (ancestors.length > MAX_CALL_DEPTH) throw misbuilt(`child calls are nested more than ${MAX_CALL_DEPTH} deep`);
  if (call.tree.descendants.length > MAX_CALLS_IN_TREE)
    throw misbuilt(`one call led to more than ${MAX_CALLS_IN_TREE} others`);
}

import { Problem } from '../api/problem.ts';
import type { Authorizer, Caller, Permit } from '../identity/caller.ts';
import type { Call } from './call.ts';
import { canaryFor } from './canary.ts';
import { MAX_CALL_DEPTH, MAX_CALLS_IN_TREE } from './limits.ts';
import type { Catalog } from './catalog.ts';
import type { LiveSkill } from './live-skill.ts';
import { nearest } from './near-matches.ts';

const NEAR_MATCHES = 3;

function misbuilt(detail: string): Problem {
  return new Problem('skill_failed', detail, { retryable: false });
}

/** The skills without which no call to this one succeeds. */
function certainCalleesOf({ compiled: { hooks, chain } }: LiveSkill): string[] {
  const steps = chain?.steps.filter(({ spec, when }) => !when && spec.onFailure === 'fail') ?? [];
  return [...hooks.flatMap(({ asks }) => asks?.skill ?? []), ...steps.map(({ spec }) => spec.skill)];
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
    if (from || !caller) throw new Problem('skill_not_found', `there is no skill ${reference}`);
    const nearMatches = this.#near(reference, caller);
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
    const reached = new Set([skill]);
    for (const from of reached) {
      for (const reference of certainCalleesOf(from)) {
        const callee = this.#catalog.find(reference, from.namespace);
        if (!callee) continue;
        this.#permit(call.tree.identity?.caller, callee, from);
        reached.add(callee);
      }
    }
  }

  #near(reference: string, caller: Caller): string[] {
    return nearest(this.#catalog.callable, reference)
      .filter((skill) => this.#authorizer.allows(caller, skill))
      .take(NEAR_MATCHES)
      .map(({ id }) => id)
      .toArray();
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

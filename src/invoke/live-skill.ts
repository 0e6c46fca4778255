import type { Effects, Settings } from '../api/contract-fields.ts';
import { canonicalJson } from '../contract/canonical.ts';
import type { Guarded } from '../identity/caller.ts';
import type { Stamp } from '../ledger/record.ts';
import { compileRevision, type CompiledRevision } from '../registry/compile.ts';
import { keyOf, type Contract, type Revision, type SkillEntry } from '../registry/entry.ts';
import { calleesOf } from '../registry/references.ts';
import type { Breaker } from './breaker.ts';
import type { Catalog } from './catalog.ts';
import type { Slots } from './slots.ts';
import type { Tally } from './tally.ts';

/** What holds for a skill together with all that it can call. */
export interface Reach {
  readonly effects: Effects;
  readonly skills: ReadonlySet<LiveSkill>;
}

/** What a revision keeps while its settings are edited. */
export interface Runtime {
  readonly slots: Slots;
  readonly breaker: Breaker;
  readonly tally: Tally;
}

const EFFECTS_BY_STRENGTH: readonly Effects[] = ['write', 'idempotent', 'none'];

/** One revision of a published skill, ready to be called. It is compiled when it is first needed. */
export class LiveSkill implements Guarded {
  readonly id: string;
  readonly key: string;
  readonly namespace: string;
  readonly requiredPermissions: readonly string[];
  readonly entry: SkillEntry;
  readonly revision: Revision;
  readonly contract: Contract;
  readonly settings: Settings;
  /** Counts calls, to take the pods in turn. */
  turn: number = 0;
  /** Grows by the rollout's weight with each call. Each 100 sends one call to the canary. */
  canaryCredit: number = 0;

  readonly #catalog: Catalog;
  #runtime: Runtime | undefined;
  #compiled: CompiledRevision | undefined;
  #stamp: Stamp | undefined;
  #reach: (Reach & { readonly version: number }) | undefined;

  constructor(catalog: Catalog, entry: SkillEntry, revision: Revision) {
    this.#catalog = catalog;
    this.entry = entry;
    this.revision = revision;
    this.contract = revision.contract;
    this.settings = entry.settings;
    this.id = revision.contract.id;
    this.key = keyOf(entry);
    this.namespace = entry.namespace;
    this.requiredPermissions = entry.settings.requiredPermissions;
  }

  get runtime(): Runtime {
    return (this.#runtime ??= this.#catalog.runtimeOf(this));
  }

  /** Whether there is somewhere to send a call now. */
  get reachable(): boolean {
    const { target, name } = this.revision;
    return target.type !== 'pods' || this.#catalog.backends.originsOf(this.namespace, name).length > 0;
  }

  /** Calls `listener` whenever pods have changed and the skill is reachable, until the returned function is called. */
  onReachable(listener: () => void): () => void {
    this.#catalog.signals.want(this);
    return this.#catalog.backends.subscribe(() => this.reachable && listener());
  }

  get compiled(): CompiledRevision {
    return (this.#compiled ??= compileRevision(this.revision));
  }

  get stamp(): Stamp {
    const { name: revision, image } = this.revision;
    this.#stamp ??= { id: this.id, namespace: this.namespace, revision, image, contract: canonicalJson(this.contract) };
    return this.#stamp;
  }

  get reach(): Reach {
    const version = this.#catalog.registry.skillsVersion;
    if (this.#reach?.version === version) return this.#reach;
    const skills = new Set<LiveSkill>([this]);
    for (const skill of skills) {
      for (const reference of calleesOf(skill.revision)) {
        const callee = this.#catalog.find(reference, skill.namespace);
        if (!callee) continue;
        skills.add(callee);
        // A child call may land on a canary, which can have stronger effects.
        const { rollout, candidate } = callee.entry;
        if (rollout && candidate) skills.add(this.#catalog.of(callee.entry, candidate));
      }
    }
    const effects = EFFECTS_BY_STRENGTH.find((each) =>
      skills.values().some(({ contract }) => contract.effects === each),
    );
    this.#reach = { version, skills, effects: effects ?? 'write' };
    return this.#reach;
  }
}

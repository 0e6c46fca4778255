import { compareVersions, majorOf } from '../../api/id.ts';
import type { Authorizer, Caller } from '../../identity/caller.ts';
import type { Catalog } from '../../invoke/catalog.ts';
import { jsonBytes } from '../../invoke/input.ts';
import type { LiveSkill } from '../../invoke/live-skill.ts';
import { META } from './meta.ts';
import { toolNameOf } from './tool-names.ts';
import { inputSchemaOf, outputSchemaOf } from './tool-schemas.ts';
import type { View } from './view.ts';

/** A skill as one generation of MCP sees it. */
export interface Tool {
  readonly wrapsInput: boolean;
  /** Undefined if the tool declares no output schema. */
  readonly wrapsOutput: boolean | undefined;
  readonly definition: Buffer;
  /** What the definition was made for. It can change through a skill that this one calls. */
  readonly effects: string;
}

export function descriptionOf({ settings: { description, knownLimits = [], state } }: LiveSkill): string {
  const limits = knownLimits.map((limit) => `\n- ${limit}`).join('');
  return `${state === 'deprecated' ? 'Deprecated. ' : ''}${description}${limits && `\n\nKnown limits:${limits}`}`;
}

function makeTool(skill: LiveSkill, modern: boolean): Tool {
  const { effects } = skill.reach;
  const input = inputSchemaOf(skill.contract.inputSchema);
  const output = outputSchemaOf(skill.contract.outputSchema, modern);
  const definition = jsonBytes({
    name: toolNameOf(skill.id),
    title: skill.settings.displayName,
    description: descriptionOf(skill),
    inputSchema: input.schema,
    outputSchema: output?.schema,
    annotations: { readOnlyHint: effects === 'none', idempotentHint: effects !== 'write' },
    _meta: { [META.id]: skill.id },
  });
  return { wrapsInput: input.wrapped, wrapsOutput: output?.wrapped, definition, effects };
}

/** The catalog by tool name. Whatever is derived from a skill is kept until that skill changes. */
export class Tools {
  readonly #catalog: Catalog;
  readonly #authorizer: Authorizer;
  readonly #names = new WeakMap<LiveSkill, string>();
  readonly #modern = new WeakMap<LiveSkill, Tool>();
  readonly #earlier = new WeakMap<LiveSkill, Tool>();
  #index: { readonly version: number; readonly releases: Map<string, LiveSkill[]> } | undefined;

  constructor(catalog: Catalog, authorizer: Authorizer) {
    this.#catalog = catalog;
    this.#authorizer = authorizer;
  }

  of(skill: LiveSkill, modern: boolean): Tool {
    const tools = modern ? this.#modern : this.#earlier;
    let tool = tools.get(skill);
    if (tool?.effects !== skill.reach.effects) tools.set(skill, (tool = makeTool(skill, modern)));
    return tool;
  }

  #offers(skill: LiveSkill, caller: Caller, view: View): boolean {
    const callable = skill.entry.serving !== undefined && skill.settings.state !== 'disabled';
    return callable && view.covers(skill.id) && this.#authorizer.allows(caller, skill);
  }

  /** The best release that is offered under a name; failing that the best of all, whose refusal will say why. */
  find(name: string, caller: Caller, view: View): LiveSkill | undefined {
    const releases = this.#releases().get(name);
    if (!releases || releases.length === 1) return releases?.[0];
    return releases.find((skill) => this.#offers(skill, caller, view)) ?? releases[0];
  }

  idOf(name: string): string | undefined {
    return this.#releases().get(name)?.[0]?.id;
  }

  /** One skill for each name, in the order given. */
  *listed(skills: Iterable<LiveSkill>, caller: Caller, view: View): Generator<LiveSkill> {
    const seen = new Set<string>();
    for (const skill of skills) {
      const name = this.#nameOf(skill);
      if (seen.has(name) || !this.#offers(skill, caller, view)) continue;
      seen.add(name);
      const best = this.find(name, caller, view);
      if (best && this.#offers(best, caller, view)) yield best;
    }
  }

  #nameOf(skill: LiveSkill): string {
    let name = this.#names.get(skill);
    if (name === undefined) this.#names.set(skill, (name = toolNameOf(skill.id)));
    return name;
  }

  #releases(): Map<string, LiveSkill[]> {
    const { registry } = this.#catalog;
    if (this.#index?.version === registry.skillsVersion) return this.#index.releases;
    const skills = registry.skills().map((entry) => this.#catalog.of(entry));
    const releases = Map.groupBy(skills, (skill) => this.#nameOf(skill));
    for (const group of releases.values()) {
      group.sort((a, b) => this.#rankOf(a) - this.#rankOf(b) || compareVersions(b.id, a.id));
    }
    this.#index = { version: registry.skillsVersion, releases };
    return releases;
  }

  /** First comes the release that the major version means over REST. */
  #rankOf(skill: LiveSkill): number {
    if (this.#catalog.find(majorOf(skill.id)) === skill) return 0;
    return skill.settings.state === 'active' ? 1 : 2;
  }
}

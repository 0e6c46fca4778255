import type { JsonObject } from '../api/json.ts';
import { skillPath } from './calls.ts';
import type { Transport } from './transport.ts';
import { readAnswer } from './values.ts';

/** What a listing says of a skill. Schemas stay JSON, ready to hand to a model. */
export interface SkillSummary {
  readonly id: string;
  readonly kind: 'Skill' | 'SkillChain';
  readonly namespace: string;
  readonly name: string;
  readonly displayName?: string;
  readonly description: string;
  readonly owner?: string;
  readonly knownLimits?: readonly string[];
  readonly state: 'active' | 'deprecated' | 'disabled';
  readonly effects: 'none' | 'idempotent' | 'write';
  readonly timeoutMs: number;
  readonly requiredPermissions: readonly string[];
  readonly costEstimate?: number;
  readonly inputSchema: JsonObject;
  readonly outputSchema: JsonObject;
}

export interface SkillDetail extends SkillSummary {
  readonly revision: string;
  readonly image?: string;
  /** False until a revision has passed its examples. */
  readonly ready: boolean;
  readonly examples: readonly { readonly name: string; readonly input: unknown; readonly output?: unknown }[];
  readonly verificationHooks: readonly {
    readonly name: string;
    readonly expression?: string;
    readonly skill?: string;
  }[];
  readonly fallback?: { readonly skill?: string; readonly value?: unknown };
  readonly steps?: readonly { readonly skill: string; readonly when?: string; readonly onFailure: string }[];
}

export interface ListOptions {
  /** Words to search for; the best match comes first. */
  readonly query?: string;
  /** By default every skill, or the ten best matches. */
  readonly limit?: number;
  readonly signal?: AbortSignal;
}

const LARGEST_PAGE = 1000;
const BEST_MATCHES = 10;

export async function listSkills(transport: Transport, options: ListOptions = {}): Promise<SkillSummary[]> {
  const { query, signal, limit = query ? BEST_MATCHES : Infinity } = options;
  const skills: SkillSummary[] = [];
  const search = new URLSearchParams(query ? { q: query } : {});
  while (skills.length < limit) {
    search.set('limit', String(Math.min(LARGEST_PAGE, limit - skills.length)));
    const { body } = await transport.request(`/skills?${search.toString()}`, { signal });
    const page = readAnswer(body).value as unknown as { skills: SkillSummary[]; cursor?: string };
    skills.push(...page.skills);
    if (page.cursor === undefined) break;
    search.set('cursor', page.cursor);
  }
  return skills;
}

export async function describeSkill(transport: Transport, reference: string): Promise<SkillDetail> {
  return readAnswer((await transport.request(skillPath(reference))).body).value as unknown as SkillDetail;
}

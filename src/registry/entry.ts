import type { ChainStep } from '../api/chain.ts';
import type { contractSchema, Effects, Settings } from '../api/contract-fields.ts';
import type { Endpoint } from '../api/endpoint.ts';
import type { GrantSpec } from '../api/grant.ts';
import type { Json, JsonObject } from '../api/json.ts';
import type { ScaleToZero } from '../api/lifecycle.ts';
import type { z } from 'zod';
import type { RepairNotice, RolloutNotice } from '../api/notices.ts';

/** A spec's contract fields with every default settled. */
export interface Contract extends z.output<typeof contractSchema> {
  readonly inputSchema: JsonObject;
  readonly outputSchema: JsonObject;
  readonly timeoutMs: number;
  readonly effects: Effects;
}

/** `pods` are those behind the Service that has the revision's name, in the entry's namespace. */
export type Target =
  | { readonly type: 'pods' }
  | ({ readonly type: 'endpoint' } & Endpoint)
  | { readonly type: 'chain'; readonly steps: readonly ChainStep[]; readonly output?: Json };

export interface Revision {
  /** A DNS label made from the resource's name and a hash of its contract and workload. */
  readonly name: string;
  readonly contract: Contract;
  readonly target: Target;
  /** The image's digest once it is proven, and its reference until then. */
  readonly image?: string;
}

export interface SkillEntry {
  readonly kind: 'Skill' | 'SkillChain';
  readonly namespace: string;
  readonly name: string;
  readonly settings: Settings;
  /** The proven revision. Without one, calls get `skill_unavailable`. */
  readonly serving?: Revision;
  /** A revision that only its own examples can reach, until `rollout` gives it a share of the calls. */
  readonly candidate?: Revision;
  readonly rollout?: RolloutNotice;
  /** With this, a call that finds no pod waits for one. */
  readonly scaleToZero?: ScaleToZero;
  readonly repairs?: readonly RepairNotice[];
}

export interface GrantEntry {
  readonly kind: 'SkillGrant';
  readonly namespace: string;
  readonly name: string;
  readonly spec: GrantSpec;
}

/** What the controller publishes for one resource. It holds no secret. */
export type Entry = SkillEntry | GrantEntry;

/** Identifies an entry. It is also a valid ConfigMap key, and no Kubernetes name holds an underscore. */
export function keyOf(entry: Pick<Entry, 'kind' | 'namespace' | 'name'>): string {
  return `${entry.kind}_${entry.namespace}_${entry.name}`;
}

/** The revision whose contract callers see: the serving one, or the first candidate until there is one. */
export function frontOf(entry: SkillEntry): Revision {
  const revision = entry.serving ?? entry.candidate;
  if (!revision) throw new Error(`${keyOf(entry)} has no revision`);
  return revision;
}

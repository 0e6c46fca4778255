import { chainSpecSchema, type ChainSpec } from './chain.ts';
import { grantSpecSchema, type GrantSpec } from './grant.ts';
import { ANNOTATIONS } from './names.ts';
import { repairSpecSchema, repairStatusSchema } from './repair.ts';
import { skillSpecSchema, type SkillSpec } from './skill.ts';
import { skillStatusSchema, statusSchema, type SkillStatus, type Status } from './status.ts';

/** What people write. The single source of the types, the CRDs and `skillgate lint`. */
export const KINDS = {
  Skill: { plural: 'skills', spec: skillSpecSchema, status: skillStatusSchema },
  SkillChain: { plural: 'skillchains', spec: chainSpecSchema, status: skillStatusSchema },
  SkillGrant: { plural: 'skillgrants', spec: grantSpecSchema, status: statusSchema },
} as const;

export type Kind = keyof typeof KINDS;

/** Every kind that has a CRD, the one that only the controller creates included. */
export const CUSTOM_KINDS = {
  ...KINDS,
  SkillRepair: { plural: 'skillrepairs', spec: repairSpecSchema, status: repairStatusSchema },
} as const;

export type CustomKind = keyof typeof CUSTOM_KINDS;

export interface Metadata {
  readonly name: string;
  readonly namespace: string;
  readonly uid?: string;
  readonly generation?: number;
  readonly creationTimestamp?: string;
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
}

interface ResourceOf<K extends Kind, Spec, State> {
  readonly apiVersion: string;
  readonly kind: K;
  readonly metadata: Metadata;
  readonly spec: Spec;
  readonly status?: State;
}

export type Skill = ResourceOf<'Skill', SkillSpec, SkillStatus>;
export type SkillChain = ResourceOf<'SkillChain', ChainSpec, SkillStatus>;
export type SkillGrant = ResourceOf<'SkillGrant', GrantSpec, Status>;

/** A resource that is published as a skill. */
export type Callable = Skill | SkillChain;
export type Resource = Callable | SkillGrant;

export function allowsBreaking({ metadata }: Resource): boolean {
  return metadata.annotations?.[ANNOTATIONS.allowBreaking] === 'true';
}

/** Something wrong with a resource. The message gives the cause and the remedy. */
export interface Fault {
  /** From the resource's root, such as `['spec', 'examples', 0, 'input']`. */
  readonly path: readonly (string | number)[];
  /** The condition reason, such as `InvalidSchema`. */
  readonly reason: string;
  readonly message: string;
}

export { defineSkill, InputError, type Skill } from './define-skill.ts';
export type { SkillContext } from './invocation.ts';
export type { ListenOptions, SkillServer } from './server.ts';

export type { Claims, Jwks } from '../ledger/receipt.ts';
export type { CallOptions, ClientOptions } from './calls.ts';
export type { ListOptions, SkillDetail, SkillSummary } from './catalog.ts';
export { SkillgateClient, type Plan, type Result } from './client.ts';
export { SkillgateError, type ErrorCode } from './errors.ts';

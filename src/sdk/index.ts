export { defineSkill, InputError, type Skill } from './define-skill.ts';
export type { SkillContext } from './invocation.ts';
export type { ListenOptions, SkillServer } from './server.ts';

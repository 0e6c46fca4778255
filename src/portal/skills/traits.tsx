import type { VNode } from 'preact';
import { Badge } from '../parts/badges.tsx';
import type { SkillSummary } from './skill.ts';

const EFFECTS = { none: 'no effects', idempotent: 'idempotent', write: 'writes' };

/** What a caller should know before anything else. */
export function Traits({ skill }: { skill: SkillSummary }): VNode {
  return (
    <>
      {skill.kind === 'SkillChain' && <Badge tone="info">chain</Badge>}
      <Badge tone={skill.effects === 'none' ? 'plain' : 'warn'}>{EFFECTS[skill.effects]}</Badge>
      {skill.state !== 'active' && <Badge tone="bad">{skill.state}</Badge>}
    </>
  );
}

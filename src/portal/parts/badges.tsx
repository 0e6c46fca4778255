import type { ComponentChildren, VNode } from 'preact';
import { type ProblemCode, PROBLEMS } from '../../api/problem.ts';
import { link } from '../route.ts';

export type Tone = 'good' | 'warn' | 'bad' | 'info' | 'plain';

export function Badge({ tone = 'plain', children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

/** A caller's own mistake is a warning; a fault of the skill or the gateway is bad. */
export function toneOf(outcome: string): Tone {
  if (outcome in PROBLEMS) return PROBLEMS[outcome as ProblemCode].blame === 'caller' ? 'warn' : 'bad';
  return outcome === 'ok' ? 'good' : 'info';
}

export function Outcome({ outcome }: { outcome: string }): VNode {
  return <Badge tone={toneOf(outcome)}>{outcome}</Badge>;
}

export function SkillLink({ id }: { id: string }): VNode {
  return (
    <a class="mono" href={link(['skills', id])}>
      {id}
    </a>
  );
}

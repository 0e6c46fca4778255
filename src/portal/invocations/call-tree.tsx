import type { VNode } from 'preact';
import { count, duration } from '../format.ts';
import { Badge, Outcome, toneOf } from '../parts/badges.tsx';
import { Card } from '../parts/layout.tsx';
import { link } from '../route.ts';
import { callsOf, type Invocation, nameOf } from './invocation.ts';

/** Each call under its parent, with its checks and its place in time. */
export function CallTree({ root, selected }: { root: Invocation; selected: Invocation }): VNode {
  const calls = callsOf(root);
  const end = Math.max(...calls.map(({ call }) => call.startedAt - root.startedAt + call.durationMs));
  const share = (ms: number): string => `${(100 * Math.max(0, ms)) / (end || 1)}%`;
  return (
    <Card title="Calls" aside={<span class="muted fine">{count(calls.length, 'call')}</span>}>
      <ol class="tree">
        {calls.map(({ call, depth }) => (
          <li key={call.id} aria-level={depth + 1} style={{ '--depth': depth }}>
            <a href={link(['invocations', root.id], { call: call.id })} aria-current={call === selected}>
              <span class={depth > 0 ? 'row branch' : 'row'}>
                <span class="muted fine">{call.via}</span>
                <span class="mono">{nameOf(call)}</span>
                <Outcome outcome={call.outcome} />
                {call.hooks?.map(({ name, passed }) => (
                  <Badge key={name} tone={passed ? 'plain' : 'bad'}>
                    {name}: {passed ? 'passed' : 'failed'}
                  </Badge>
                ))}
              </span>
              <span class="track">
                <span
                  class={toneOf(call.outcome)}
                  style={{ marginLeft: share(call.startedAt - root.startedAt), width: share(call.durationMs) }}
                />
              </span>
              <span class="number">{duration(call.durationMs)}</span>
            </a>
          </li>
        ))}
      </ol>
    </Card>
  );
}

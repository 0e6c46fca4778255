import type { VNode } from 'preact';
import { BLINDING_BYTES } from '../../ledger/receipt.ts';
import { duration, pretty, time } from '../format.ts';
import { parse } from '../http.ts';
import { useGet } from '../loading.ts';
import { Badge, Outcome, SkillLink, toneOf } from '../parts/badges.tsx';
import { Code } from '../parts/code.tsx';
import { Card, Facts, Page } from '../parts/layout.tsx';
import { Loaded } from '../parts/states.tsx';
import { link } from '../route.ts';
import { CallTree } from './call-tree.tsx';
import { bytesOf, callsOf, type Invocation, nameOf, type Part } from './invocation.ts';
import { ReceiptCard } from './receipt-card.tsx';

export function InvocationPage({ id, selected }: { id: string; selected?: string }): VNode {
  const load = useGet<Invocation>(['invocations', id]);
  return (
    <Loaded load={load}>
      {(root) => {
        const call = callsOf(root).find((each) => each.call.id === selected)?.call ?? root;
        return (
          <Page
            title="Invocation"
            aside={
              <>
                <span class="mono muted">{root.id}</span>
                <Outcome outcome={root.outcome} />
              </>
            }
            lead={
              <>
                {root.agent ?? 'An unidentified caller'} called {nameOf(root)} on {time(root.startedAt)}.{' '}
                {root.parent && <a href={link(['invocations', root.parent])}>Open the call that led to it</a>}
              </>
            }
          >
            <CallTree root={root} selected={call} />
            <Call key={call.id} call={call} />
          </Page>
        );
      }}
    </Loaded>
  );
}

function Call({ call }: { call: Invocation }): VNode {
  const problem = call.notes?.problem;
  const others = (name: 'agent' | 'session' | 'trace'): VNode | undefined =>
    call[name] === undefined ? undefined : <a href={link(['invocations'], { [name]: call[name] })}>{call[name]}</a>;
  return (
    <div class="columns">
      <div class="stack">
        {problem && <p class={`notice ${toneOf(call.outcome)}`}>{problem.detail}</p>}
        <Payload title="Input" call={call} part="input" />
        <Payload title="Output" call={call} part="output" />
        {call.notes && (
          <Card title="Notes" aside={<span class="muted fine">Not part of the receipt check</span>}>
            <Code label="Recorded notes" text={pretty(call.notes)} />
          </Card>
        )}
      </div>
      <div class="stack">
        <ReceiptCard call={call} />
        <Card title="Record">
          <Facts
            of={{
              Skill: call.skill && <SkillLink id={call.skill} />,
              'Asked for': call.requested,
              'Served by': call.servedBy && <SkillLink id={call.servedBy} />,
              Revision: call.revision && <span class="mono">{call.revision}</span>,
              Image: call.image && <span class="mono">{call.image}</span>,
              Agent: others('agent'),
              'Claimed agent': call.claimedAgent && `${call.claimedAgent} (not verified)`,
              From: call.source,
              Session: others('session'),
              Trace: others('trace'),
              Executed: call.abandoned ? 'unknown: the gateway stopped during this write' : call.executed,
              'Undelivered outcome': call.undelivered,
              Duration: duration(call.durationMs),
              'In the skill': call.skillMs !== undefined && duration(call.skillMs),
            }}
          />
        </Card>
      </div>
    </div>
  );
}

function textOf(bytes: Uint8Array): string {
  try {
    return pretty(parse(bytes));
  } catch {
    // The record of a refused call holds whatever was sent.
    return new TextDecoder().decode(bytes);
  }
}

function whyAbsent({ payloads, pruned }: Invocation, part: Part): string {
  if (!payloads[part]) return 'There was none.';
  if (payloads[part].stored === undefined) return 'Only its digest was kept.';
  return pruned ? 'It has been pruned. Its signed digest remains.' : 'Only an auditor may see it.';
}

function Payload({ title, call, part }: { title: string; call: Invocation; part: Part }): VNode {
  const bytes = bytesOf(call, part)?.subarray(call.payloads[part]?.blinded ? BLINDING_BYTES : 0);
  const withheld = part === 'output' && bytes && ['invalid_output', 'verification_failed'].includes(call.outcome);
  const badges = (
    <span class="row">
      {call.payloads[part]?.redacted && <Badge>secrets redacted</Badge>}
      {withheld && <Badge tone="bad">withheld from the caller</Badge>}
    </span>
  );
  return (
    <Card title={title} aside={badges}>
      {bytes ? <Code label={`Recorded ${part}`} text={textOf(bytes)} /> : <p class="muted">{whyAbsent(call, part)}</p>}
    </Card>
  );
}

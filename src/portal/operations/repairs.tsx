import type { VNode } from 'preact';
import type { RepairNotice } from '../../api/notices.ts';
import { time } from '../format.ts';
import { useLive } from '../loading.ts';
import { Badge, SkillLink } from '../parts/badges.tsx';
import { Code } from '../parts/code.tsx';
import { Card, Facts, Page } from '../parts/layout.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { link } from '../route.ts';
import type { Subject } from './subject.ts';

type Repair = RepairNotice & Subject;

const TONES = { open: 'warn', approved: 'info', rejected: 'plain', resolved: 'good' } as const;

export function RepairsPage(): VNode {
  const load = useLive<{ repairs: Repair[] }>(['repairs']);
  return (
    <Page title="Repairs" lead="Why a skill keeps failing, and what might mend it. Nothing applies without approval.">
      <Loaded load={load}>
        {({ repairs }) =>
          repairs.length === 0 ? (
            <Empty title="No repairs">Those of skills that you may audit appear here, in a cluster.</Empty>
          ) : (
            repairs.map((repair) => <RepairCard key={`${repair.namespace}/${repair.name}`} repair={repair} />)
          )
        }
      </Loaded>
    </Page>
  );
}

function RepairCard({ repair }: { repair: Repair }): VNode {
  const { name, namespace, state, proposal, invocations } = repair;
  return (
    <Card title={`${namespace}/${name}`} aside={<Badge tone={TONES[state]}>{state}</Badge>}>
      <div class={`notice ${TONES[state]}`}>
        <strong>{repair.reason}</strong>
        {repair.diagnosis}
      </div>
      <Facts
        of={{
          Proposal: proposal ?? 'No sound one was found.',
          Skill: (
            <>
              <SkillLink id={repair.skill} /> <span class="mono muted">{repair.revision}</span>
            </>
          ),
          Opened: time(repair.openedAt),
          Evidence: invocations.length > 0 && (
            <span class="row">
              {invocations.map((id, index) => (
                <a key={id} href={link(['invocations', id])}>
                  Call {index + 1}
                </a>
              ))}
            </span>
          ),
        }}
      />
      {state === 'open' && proposal && (
        <Code label="approve command" text={`skillgate repair approve ${name} -n ${namespace}`} />
      )}
    </Card>
  );
}

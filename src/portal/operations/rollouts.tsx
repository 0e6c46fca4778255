import type { VNode } from 'preact';
import type { RolloutNotice } from '../../api/notices.ts';
import { count, percent, sentence, time } from '../format.ts';
import { useLive } from '../loading.ts';
import { Badge, SkillLink } from '../parts/badges.tsx';
import { Card, Facts, Page } from '../parts/layout.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import type { Subject } from './subject.ts';

type Rollout = RolloutNotice & Subject;

export function RolloutsPage(): VNode {
  const load = useLive<{ rollouts: Rollout[] }>(['rollouts']);
  return (
    <Page title="Rollouts" lead="New revisions that are earning their traffic step by step, and those that failed to.">
      <Loaded load={load}>
        {({ rollouts }) =>
          rollouts.length === 0 ? (
            <Empty title="No rollouts">Those of skills that you may audit appear here, in a cluster.</Empty>
          ) : (
            rollouts.map((rollout) => <RolloutCard key={rollout.skill} rollout={rollout} />)
          )
        }
      </Loaded>
    </Page>
  );
}

function RolloutCard({ rollout }: { rollout: Rollout }): VNode {
  const { state, step, steps, weight } = rollout;
  const tone = state === 'aborted' ? 'bad' : 'info';
  return (
    <Card title={`${rollout.namespace}/${rollout.resource}`} aside={<Badge tone={tone}>{state}</Badge>}>
      <p class={`notice ${tone}`}>{sentence(rollout.message)}</p>
      <ol class="steps" aria-label="Steps">
        {steps.map((each, index) => (
          <li
            key={index}
            class={index + 1 === step ? tone : index < step ? 'good' : undefined}
            aria-current={index + 1 === step ? 'step' : undefined}
          >
            <b>{each.weight}%</b> <span class="muted fine">for {count(each.minCalls, 'call')} or more</span>
          </li>
        ))}
      </ol>
      <Facts
        of={{
          Serving: (
            <>
              <SkillLink id={rollout.skill} /> <span class="mono muted">{rollout.servingRevision}</span> takes{' '}
              {100 - weight}%
            </>
          ),
          Candidate: (
            <>
              <span class="mono">{rollout.id}</span> <span class="mono muted">{rollout.revision}</span> takes {weight}%
            </>
          ),
          'Aborts above': `${percent(rollout.maxFailureRate, 1)} of calls failing`,
          Started: time(rollout.startedAt),
        }}
      />
    </Card>
  );
}

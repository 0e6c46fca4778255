import type { VNode } from 'preact';
import type { SkillStats } from '../../api/stats.ts';
import { count, duration } from '../format.ts';
import { RequestError } from '../http.ts';
import { InvocationList } from '../invocations/invocation-list.tsx';
import { useGet } from '../loading.ts';
import { Badge } from '../parts/badges.tsx';
import { Card, Facts, Page } from '../parts/layout.tsx';
import { Loaded } from '../parts/states.tsx';
import { link, type Query } from '../route.ts';
import { Contract } from './contract.tsx';
import { CommonFailures, Measurements } from './measurements.tsx';
import type { Skill } from './skill.ts';
import { Traits } from './traits.tsx';
import { TryCall } from './try-call.tsx';

const TABS = { overview: 'Overview', contract: 'Contract', invocations: 'Invocations' };

export function SkillPage({ id, tab = 'overview', query }: { id: string; tab?: string; query: Query }): VNode {
  const load = useGet<Skill>(['skills', id]);
  if (load.error instanceof RequestError && load.error.status === 403) return <AuditedSkill id={id} query={query} />;
  return (
    <Loaded load={load}>
      {(skill) => (
        <Page
          title={skill.displayName ?? skill.name}
          aside={
            <>
              <span class="mono muted">{skill.id}</span>
              <Traits skill={skill} />
              {!skill.ready && <Badge tone="bad">not yet proven</Badge>}
            </>
          }
          lead={skill.description}
        >
          <nav class="tabs ruled" aria-label="About this skill">
            {Object.entries(TABS).map(([name, label]) => (
              <a key={name} href={link(['skills', id, name])} aria-current={name === tab ? 'page' : undefined}>
                {label}
              </a>
            ))}
          </nav>
          {tab === 'overview' && <Overview skill={skill} />}
          {tab === 'contract' && <Contract skill={skill} />}
          {tab === 'invocations' && <InvocationList path={['skills', id, tab]} query={query} skill={skill.id} />}
        </Page>
      )}
    </Loaded>
  );
}

/** An auditor who may not call a skill is not shown its contract. Anyone else is refused the figures too. */
function AuditedSkill({ id, query }: { id: string; query: Query }): VNode {
  return (
    <Loaded load={useGet<SkillStats>(['skills', id, 'stats'])}>
      {(stats) => (
        <Page title={stats.id} lead="You may audit this skill, but not call it.">
          <Measurements stats={stats} />
          <InvocationList path={['skills', id, 'invocations']} query={query} skill={stats.id} />
        </Page>
      )}
    </Loaded>
  );
}

function Overview({ skill }: { skill: Skill }): VNode {
  const stats = useGet<SkillStats>(['skills', skill.id, 'stats']);
  return (
    <>
      <Loaded load={stats}>{(value) => <Measurements stats={value} timeoutMs={skill.timeoutMs} />}</Loaded>
      <div class="columns">
        <TryCall skill={skill} onCalled={stats.reload} />
        <div class="stack">
          {stats.value && <CommonFailures stats={stats.value} />}
          <Card title="Known limits">
            {skill.knownLimits?.length ? (
              <ul class="bullets">
                {skill.knownLimits.map((limit) => (
                  <li key={limit}>{limit}</li>
                ))}
              </ul>
            ) : (
              <p class="muted">The owner has stated none.</p>
            )}
          </Card>
          <Card title="About">
            <Facts
              of={{
                Owner: skill.owner,
                Resource: `${skill.kind} ${skill.namespace}/${skill.name}`,
                Revision: <span class="mono">{skill.revision}</span>,
                Image: skill.image && <span class="mono">{skill.image}</span>,
                Permissions: skill.requiredPermissions.join(', '),
                Timeout: duration(skill.timeoutMs),
                Tries: skill.retry && count(skill.retry.attempts),
                'Cost of a call': skill.costEstimate,
              }}
            />
          </Card>
        </div>
      </div>
    </>
  );
}

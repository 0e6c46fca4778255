import type { VNode } from 'preact';
import type { SkillStats } from '../../api/stats.ts';
import { count, duration } from '../format.ts';
import { useGet, usePages } from '../loading.ts';
import { Page } from '../parts/layout.tsx';
import { Search } from '../parts/search.tsx';
import { Empty, PagedList } from '../parts/states.tsx';
import { link, type Query } from '../route.ts';
import { successRate } from './measurements.tsx';
import type { SkillSummary } from './skill.ts';
import { Traits } from './traits.tsx';

export function SkillsPage({ query }: { query: Query }): VNode {
  const q = query.q?.trim();
  const pages = usePages<SkillSummary>(['skills'], 'skills', { q, limit: '18' });
  const empty = q ? (
    <Empty title="No skill matches">Describe the job in other words, or search for part of an id.</Empty>
  ) : (
    <Empty title="No skills for this token">Apply a Skill, and a SkillGrant that names you.</Empty>
  );
  return (
    <Page title="Skills" lead="Every tool that you may call, with its contract and how it has really behaved.">
      <Search label="Search by what you need done" section="skills" q={query.q} />
      <PagedList pages={pages} empty={empty}>
        {(skills) => (
          <ul class="grid">
            {skills.map((skill) => (
              <SkillCard key={skill.id} skill={skill} />
            ))}
          </ul>
        )}
      </PagedList>
    </Page>
  );
}

function SkillCard({ skill }: { skill: SkillSummary }): VNode {
  const { value: stats } = useGet<SkillStats>(['skills', skill.id, 'stats']);
  return (
    <li class="card listing">
      <div class="row">
        <h2>
          <a href={link(['skills', skill.id])}>{skill.displayName ?? skill.name}</a>
        </h2>
        <Traits skill={skill} />
      </div>
      <span class="mono muted">{skill.id}</span>
      <p class="summary">{skill.description}</p>
      <footer class="row spread muted fine">
        <span>{skill.owner ?? skill.namespace}</span>
        {stats && <Figures stats={stats} />}
      </footer>
    </li>
  );
}

function Figures({ stats }: { stats: SkillStats }): VNode {
  if (stats.calls === 0) return <span>No calls yet</span>;
  return (
    <span title={`Of the last ${count(stats.calls, 'call')}`}>
      P95 <b>{duration(stats.latencyMs?.p95)}</b> · <b>{successRate(stats)}</b> answered
    </span>
  );
}

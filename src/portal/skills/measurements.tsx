import type { VNode } from 'preact';
import { type ProblemCode, PROBLEMS } from '../../api/problem.ts';
import type { Failure, SkillStats } from '../../api/stats.ts';
import { count, duration, percent, time } from '../format.ts';
import { Outcome } from '../parts/badges.tsx';
import { Card, Tile } from '../parts/layout.tsx';
import { Empty } from '../parts/states.tsx';
import { link } from '../route.ts';
import { LatencyPlot, OutcomePlot } from './plots.tsx';

/** Callers' own mistakes say nothing of the skill, so they count neither way. */
export function successRate({ calls, failures }: SkillStats): string {
  const total = (some: readonly Failure[]): number => some.reduce((sum, failure) => sum + failure.count, 0);
  const mistakes = failures.filter(({ code }) => PROBLEMS[code as ProblemCode].blame === 'caller');
  return percent(calls - total(failures), calls - total(mistakes));
}

export function Measurements({ stats, timeoutMs }: { stats: SkillStats; timeoutMs?: number }): VNode {
  const { since, calls, latencyMs, fallbacks, buckets } = stats;
  if (since === undefined) return <Empty title="No calls yet">Latency and outcomes appear after the first call.</Empty>;
  return (
    <>
      <div class="tiles">
        <Tile
          label="Measured P95"
          value={duration(latencyMs?.p95)}
          note={timeoutMs ? `Timeout ${duration(timeoutMs)}` : ''}
        />
        <Tile label="Median" value={duration(latencyMs?.p50)} note={`P99 ${duration(latencyMs?.p99)}`} />
        <Tile label="Valid calls answered" value={successRate(stats)} note={`${count(fallbacks)} fell back`} />
        <Tile label="Recent calls" value={count(calls)} note={`Since ${time(since)}`} />
      </div>
      <div class="halves">
        <LatencyPlot buckets={buckets} />
        <OutcomePlot buckets={buckets} />
      </div>
    </>
  );
}

export function CommonFailures({ stats: { id, failures } }: { stats: SkillStats }): VNode {
  return (
    <Card title="Common failures">
      {failures.length === 0 && <p class="muted">None among the recent calls.</p>}
      <ul class="lines">
        {failures.map(({ code, hook, count: times }) => (
          <li key={`${code} ${hook}`} class="row">
            <a href={link(['skills', id, 'invocations'], { outcome: code })}>
              <Outcome outcome={code} />
            </a>
            <span class="muted fine grow">{hook ? `Check “${hook}”` : PROBLEMS[code as ProblemCode].title}</span>
            <b>{count(times)}</b>
          </li>
        ))}
      </ul>
    </Card>
  );
}

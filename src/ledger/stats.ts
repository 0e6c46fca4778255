import { EXAMPLES_AGENT } from '../api/names.ts';
import { PROBLEMS } from '../api/problem.ts';
import type { Bucket, Failure, SkillStats } from '../api/stats.ts';
import type { Store } from '../store/store.ts';
import type { Group } from './group.ts';
import type { Claims } from './receipt.ts';
import { scan } from './scan.ts';

const WINDOW_CALLS = 1000;
const [FEWEST_BUCKETS, MOST_BUCKETS] = [12, 40];
/** With fewer calls than this in each, buckets have percentiles that mean little. */
const CALLS_FOR_A_BUCKET = 10;
const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const ROUND_SPANS = [
  ...[1, 2, 5, 10, 30].flatMap((count) => [count * SECOND, count * MINUTE]),
  ...[1, 3, 6, 12].map((count) => count * HOUR),
].sort((a, b) => a - b);

/** Measures one exact id over its newest records, so that the cost does not grow with the log. */
export async function measureSkill(store: Store, id: string, namespace: string): Promise<SkillStats> {
  const fellBack = new WeakMap<Group, Set<string | undefined>>();
  const calls: Claims[] = [];
  let fallbacks = 0;
  for await (const { claims, group } of scan(store, { scopes: [{ namespace, patterns: [id] }] }, { skill: id })) {
    if (claims.agent === EXAMPLES_AGENT) continue;
    if (!fellBack.has(group)) fellBack.set(group, fallenBackIn(group));
    if (fellBack.get(group)?.has(claims.id)) fallbacks++;
    if (calls.push(claims) === WINDOW_CALLS) break;
  }
  calls.sort((a, b) => a.startedAt - b.startedAt);
  const byOutcome = [...Map.groupBy(calls, (call) => call.outcome)];
  return {
    id,
    since: calls[0]?.startedAt,
    calls: calls.length,
    outcomes: Object.fromEntries(byOutcome.map(([outcome, alike]) => [outcome, alike.length])),
    fallbacks,
    latencyMs: latencyOf(calls),
    failures: failuresOf(calls),
    buckets: bucketsOf(calls),
  };
}

/** A call is committed together with its children, so its own group tells whether it fell back. */
function fallenBackIn({ lines }: Group): Set<string | undefined> {
  const children = lines.filter((line) => line.includes('"via":"fallback"'));
  return new Set(children.map((line) => (JSON.parse(line) as Claims).parent));
}

function failed({ outcome }: Claims): boolean {
  return outcome in PROBLEMS;
}

/** Nearest-rank percentiles: each is the duration of a real call. */
function latencyOf(calls: readonly Claims[]): SkillStats['latencyMs'] {
  const ran = calls.filter(
    ({ executed, outcome, abandoned }) => executed !== 'no' && outcome !== 'replayed' && !abandoned,
  );
  if (ran.length === 0) return undefined;
  const durations = ran.map((call) => call.durationMs).sort((a, b) => a - b);
  const percentile = (rank: number): number => durations[Math.ceil((durations.length * rank) / 100) - 1] as number;
  return { p50: percentile(50), p95: percentile(95), p99: percentile(99) };
}

function failuresOf(calls: readonly Claims[]): Failure[] {
  const failures = calls.filter(failed).map(({ outcome: code, hooks }) => ({
    code,
    hook: code === 'verification_failed' ? hooks?.find(({ passed }) => !passed)?.name : undefined,
  }));
  return [...Map.groupBy(failures, (failure) => JSON.stringify(failure)).values()]
    .map((alike) => ({ ...(alike[0] as (typeof failures)[number]), count: alike.length }))
    .sort((a, b) => b.count - a.count);
}

function bucketsOf(oldestFirst: readonly Claims[]): Bucket[] {
  const [first, last] = [oldestFirst[0]?.startedAt, oldestFirst.at(-1)?.startedAt];
  if (first === undefined || last === undefined) return [];
  const wanted = Math.min(MOST_BUCKETS, Math.max(FEWEST_BUCKETS, oldestFirst.length / CALLS_FOR_A_BUCKET));
  const shortest = (last - first) / (wanted - 1);
  const span = ROUND_SPANS.find((each) => each >= shortest) ?? Math.ceil(shortest / DAY) * DAY;
  const startOf = (time: number): number => time - (time % span);
  const byStart = Map.groupBy(oldestFirst, (call) => startOf(call.startedAt));
  const buckets: Bucket[] = [];
  for (let at = startOf(first); at <= last; at += span) {
    const calls = byStart.get(at) ?? [];
    const { p50, p95 } = latencyOf(calls) ?? {};
    buckets.push({ at, calls: calls.length, failed: calls.filter(failed).length, p50, p95 });
  }
  return buckets;
}

import { PROBLEMS } from '../../api/problem.ts';
import type { SkillStats } from '../../api/stats.ts';
import { matcherOf } from '../../gateway/mcp/view.ts';
import { skillPath } from '../../sdk/calls.ts';
import { describeSkill, listSkills, type SkillDetail } from '../../sdk/catalog.ts';
import type { Transport } from '../../sdk/transport.ts';
import { withProgress } from '../progress.ts';
import { fallbackOf, type ReadFlags } from './browse.ts';
import { connect, jsonOf } from './connection.ts';
import { oneLine, print } from './terminal.ts';

interface Row {
  readonly skill: SkillDetail;
  readonly stats: SkillStats;
}

const AT_ONCE = 4;
const HEAD = [
  '| Skill | Calls | Failed | P95 | Fell back | Fallback | Known limits |',
  '| --- | ---: | ---: | ---: | ---: | --- | --- |',
];

/** Keeps an author's text from being read as Markdown or HTML. */
function plain(text: string): string {
  return oneLine(text).replace(/[\\`*_[\]<>|&~$]/g, String.raw`\$&`);
}

function lineOf({ skill, stats }: Row): string {
  const failed = Object.entries(stats.outcomes).reduce((sum, [code, calls]) => sum + (code in PROBLEMS ? calls : 0), 0);
  const p95 = stats.latencyMs ? `${stats.latencyMs.p95.toFixed(1)} ms` : 'not measured';
  const limits = skill.knownLimits?.map(plain).join('<br>');
  const cells = [
    `\`${skill.id}\``,
    stats.calls,
    failed,
    p95,
    stats.fallbacks,
    plain(fallbackOf(skill)) || 'none',
    limits,
  ];
  return `| ${cells.join(' | ')} |`;
}

async function measure(gateway: Transport, ids: readonly string[], onProgress: (done: number) => void): Promise<Row[]> {
  const rows: Row[] = [];
  const waiting = ids.entries();
  let done = 0;
  const work = async (): Promise<void> => {
    for (const [index, id] of waiting) {
      const stats = jsonOf<SkillStats>(await gateway.request(`${skillPath(id)}/stats`));
      rows[index] = { skill: await describeSkill(gateway, id), stats };
      onProgress(++done);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return rows;
}

export async function report(pattern: string, flags: ReadFlags): Promise<void> {
  const gateway = connect(flags);
  const ids = (await listSkills(gateway)).map(({ id }) => id).filter(matcherOf([pattern]));
  if (ids.length === 0) throw new Error(`no skill that you may call matches ${pattern}`);
  const rows = await withProgress('Measuring', `of ${ids.length} skills`, (done) => measure(gateway, ids, done));
  const skills = rows.map(({ skill: { knownLimits, fallback }, stats }) => ({ ...stats, fallback, knownLimits }));
  print(flags, { skills }, () => [...HEAD, ...rows.map(lineOf)].join('\n'));
}

import type { Answer } from '../support/agent.ts';
import { owedRecords, type Trial } from './trial.ts';

const HEADINGS = [
  'Fault',
  'Calls',
  'Failed',
  'Wrong',
  'Lost',
  'Writes',
  'Run twice',
  'Failing for',
  'Healed in',
  'Failures',
];

const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;

/** As Markdown. `recorded` is absent if the log was not read. */
export function tableOf(trials: Trial[], recorded: Set<string> | undefined): string {
  const rows = trials.map((trial) => [
    trial.fault,
    trial.answers.length,
    trial.failed.length,
    trial.wrong.length,
    recorded ? owedRecords(trial).filter((id) => !recorded.has(id)).length : '?',
    trial.executions.length,
    trial.repeated.length,
    trial.failed.length > 0 ? seconds(trial.failingMs) : '',
    seconds(trial.healedMs),
    kindsOf(trial.failed),
  ]);
  return [HEADINGS, HEADINGS.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function kindsOf(failed: Answer[]): string {
  return [...Map.groupBy(failed, ({ body }) => body?.code ?? 'no answer')]
    .map(([kind, answers]) => `${answers.length} ${kind}`)
    .join(', ');
}

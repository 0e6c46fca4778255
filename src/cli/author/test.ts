import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { count } from '../../contract/wording.ts';
import { withProgress } from '../progress.ts';
import { print } from '../caller/terminal.ts';
import type { OutputFlags } from '../commands/connection-options.ts';
import { startInstance, type DevFlags } from '../dev/instance.ts';
import type { Result } from '../dev/publisher.ts';
import { reportFaults } from './lint.ts';
import { loadWorkspace, type Workspace } from './workspace.ts';

export type TestFlags = OutputFlags & Omit<DevFlags, 'port' | 'data' | 'logLevel'>;

interface Verdict extends Omit<Result, 'state'> {
  readonly verdict: 'passed' | 'failed' | 'untested';
}

async function run(workspace: Workspace, flags: TestFlags): Promise<Result[]> {
  const data = mkdtempSync(join(tmpdir(), 'skillgate-test-'));
  process.once('exit', () => rmSync(data, { recursive: true, force: true }));
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
  // A CI job may hold the address of the real audit log, where these calls do not belong.
  delete process.env.SKILLGATE_DATABASE_URL;

  const { gateway, publisher } = await startInstance({ ...flags, port: 0, data, logLevel: 'error' }, () => true);
  const results = await withProgress('Running examples', 'skills', (done) => publisher.sync(workspace, done));
  await gateway.close();
  return results;
}

function verdictsOf({ resources }: Workspace, results: readonly Result[]): Verdict[] {
  const byId = new Map(results.map((result) => [result.id, result]));
  return resources.flatMap(({ resource, file }): Verdict[] => {
    if (resource.kind === 'SkillGrant') return [];
    const { id, examples } = resource.spec;
    const { state, message = 'it does not say how it runs' } = byId.get(id) ?? {};
    if (state !== 'serving') return [{ id, file, verdict: 'failed', message }];
    if (!examples?.length) return [{ id, file, verdict: 'untested', message: 'it has no examples' }];
    return [{ id, file, verdict: 'passed', message }];
  });
}

export async function test(dir: string, flags: TestFlags): Promise<void> {
  const workspace = await loadWorkspace([dir]);
  const { faults } = workspace;
  reportFaults(faults);
  const skills = verdictsOf(workspace, await run(workspace, flags));
  const { passed = [], failed = [], untested = [] } = Object.groupBy(skills, ({ verdict }) => verdict);
  const ok = passed.length > 0 && failed.length + faults.length === 0;

  print(flags, { ok, skills, faults }, () =>
    [
      ...skills.map(({ verdict, id, file, message }) => `${verdict.padEnd(8)} ${id} (${file}): ${message}`),
      `${passed.length} passed, ${failed.length} failed, ${untested.length} untested, ${count(faults.length, 'fault')}`,
    ].join('\n'),
  );
  if (!ok && failed.length + faults.length === 0) throw new Error(`no skill in ${dir} has an example to run`);
  // The skills' processes end with this one.
  process.exit(ok ? 0 : 1);
}

// The commands that an author runs again and again, from the start of the process to its end.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { writeManifests } from '../support/gateway.ts';
import { usageOf } from '../support/machine.ts';
import { CLI, type Run } from '../support/run.ts';
import { median, timesMs } from '../support/samples.ts';
import { printTable, printTargets } from '../support/table.ts';
import { manySkills, TOOLS_SOURCE } from '../support/tools.ts';

async function timeNode(turns: number, args: readonly string[], expected: string) {
  const othersCpuMs = (): number => {
    const { user, system } = process.cpuUsage();
    return usageOf(process).cpuMs - (user + system) / 1000;
  };
  const before = othersCpuMs();
  const times = await timesMs(turns, async () => {
    const { stdout } = await promisify(execFile)(process.execPath, args, { maxBuffer: Infinity });
    if (!stdout.includes(expected)) throw new Error(`node ${args.join(' ')} printed ${stdout}`);
  });
  return { 'median ms': median(times), 'CPU ms': (othersCpuMs() - before) / turns };
}

export default async function cli(run: Run): Promise<void> {
  function lint(count: number) {
    const folder = run.folder();
    writeManifests(folder, manySkills(count, 'http://tools.default.svc'));
    return timeNode(run.quick ? 1 : 3, [CLI, 'lint', folder], `${count} valid resource`);
  }

  const rows = {
    'node, doing nothing': await timeNode(11, ['--eval', ''], ''),
    '--help': await timeNode(11, [CLI, '--help'], 'Usage: skillgate'),
    'lint, 1 manifest': await lint(1),
    'lint, 1,000 manifests': await lint(1000),
  };
  printTable(`Command (${TOOLS_SOURCE})`, rows);
  printTargets([
    { what: 'ms for --help', figure: rows['--help']['median ms'], atMost: 150 },
    { what: 'ms to lint 1,000 manifests', figure: rows['lint, 1,000 manifests']['median ms'], atMost: 3000 },
  ]);
}

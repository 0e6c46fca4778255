import { once } from 'node:events';
import { stat } from 'node:fs/promises';
import { relative, resolve, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { watch } from 'chokidar';
import { formatFault, type FileCache } from '../../api/manifests.ts';
import { messageOf } from '../../api/problem.ts';
import { withProgress } from '../progress.ts';
import { loadWorkspace } from '../author/workspace.ts';
import { printable } from '../caller/terminal.ts';
import { banner } from './banner.ts';
import { startInstance, type DevFlags } from './instance.ts';
import type { Publisher, Result } from './publisher.ts';

/** An editor saves a file in several steps. */
const SETTLE_MS = 50;
const RETRY_MS = 2000;

function describe({ id, file, state, message }: Result): string {
  return state === 'serving' ? `serving  ${id} (${message})` : `${state.padEnd(8)} ${id} (${file}): ${message}`;
}

/** Loads the folder, and prints what was not already said after the last load. */
function loader(dir: string, publisher: Publisher): () => Promise<{ waiting: boolean }> {
  const cache: FileCache = new Map();
  let said = new Set<string>();
  return async () => {
    const workspace = await loadWorkspace([dir], cache);
    const results = await withProgress('Running examples', 'skills', (done) => publisher.sync(workspace, done));
    const complaints = new Set([
      ...workspace.faults.map((fault) => `skipped  ${formatFault(fault)}`),
      ...workspace.warnings.map((warning) => `warning  ${formatFault(warning)}`),
      ...results.filter(({ state }) => state !== 'serving').map(describe),
    ]);
    for (const result of results) if (result.state === 'serving') console.log(printable(describe(result)));
    for (const line of complaints.difference(said)) console.error(printable(line));
    said = complaints;
    return { waiting: results.some(({ state }) => state === 'waiting') };
  };
}

export async function dev(dir: string, flags: DevFlags): Promise<void> {
  await stat(dir).catch(() =>
    Promise.reject(new Error(`there is no folder ${dir}; make one with: skillgate init ${dir}`)),
  );
  let ready = false;
  const { gateway, registry, publisher } = await startInstance(flags, () => ready);
  for (const signal of ['SIGINT', 'SIGTERM'])
    process.once(signal, () => void gateway.close().then(() => process.exit()));

  const ignored = (path: string): boolean =>
    resolve(path) === resolve(flags.data) ||
    relative(dir, path)
      .split(sep)
      .some((part) => part === 'node_modules' || part.startsWith('.'));
  let changed = Promise.withResolvers<void>();
  const watcher = watch(dir, { ignored, ignoreInitial: true })
    .on('all', () => changed.resolve())
    .on('error', (error) => console.error(`cannot watch ${dir}: ${messageOf(error)}`));
  await once(watcher, 'ready');

  const load = loader(dir, publisher);
  let { waiting } = await load();
  ready = true;
  console.log(await banner(gateway.url, registry, flags.data));
  for (;;) {
    await Promise.race(waiting ? [changed.promise, sleep(RETRY_MS)] : [changed.promise]);
    await sleep(SETTLE_MS);
    changed = Promise.withResolvers<void>();
    ({ waiting } = await load());
  }
}

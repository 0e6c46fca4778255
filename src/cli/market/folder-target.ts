import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, relative, sep } from 'node:path';
import type { JsonObject } from '../../api/json.ts';
import { loadManifests } from '../../api/manifests.ts';
import { toYaml } from '../../api/yaml-text.ts';
import { ownerOf, type Placed } from '../../market/installed.ts';
import { labelOf } from '../../market/manifest.ts';
import type { Step } from '../../market/plan.ts';
import { Refusal } from '../../market/refusal.ts';
import { allOrNothing, type Change } from './all-or-nothing.ts';
import type { Target } from './target.ts';

/** Hidden, so that `dev` passes over it. A replaced folder is kept, since its user may have edited it. */
const REPLACED = '.replaced';

async function write(file: string, data: string | Buffer, mode?: number): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, data, { flag: 'wx', mode });
}

/** Lays a package out as its author had it, so that dev commands find their files. */
async function unpack({ package: opened, writes }: Step, folder: string): Promise<void> {
  await mkdir(folder);
  const executables = new Set(opened.executables);
  for (const [path, data] of opened.code) await write(join(folder, path), data, executables.has(path) ? 0o777 : 0o666);

  const { resources, secrets } = await loadManifests([folder]);
  if (resources.length + secrets.length > 0) {
    const where = resources[0] ? relative(folder, resources[0].file) : 'its code';
    throw new Refusal('BadManifest', `${labelOf(opened)} has a resource in ${where} that its manifest does not list`);
  }
  for (const [file, group] of Map.groupBy(writes, (item) => item.file)) {
    const items = group.map(({ resource }) => resource);
    const list = { apiVersion: 'v1', kind: 'List', items };
    await write(
      join(folder, file),
      /\.json$/i.test(file) ? JSON.stringify(list, undefined, 2) : items.map(toYaml).join('---\n'),
    );
  }
}

async function inScratch(parent: string, work: (scratch: string) => Promise<void>): Promise<void> {
  const scratch = await mkdtemp(join(parent, '.skillgate-install-'));
  await work(scratch).finally(() => rm(scratch, { recursive: true }));
}

const move =
  (from: string, to: string): Change =>
  async (onFailure) => {
    await mkdir(dirname(to), { recursive: true });
    await rename(from, to);
    onFailure(from, () => rename(to, from));
  };

/** Each package gets the subfolder of its name. */
export async function folderTarget(dir: string, namespace = 'default'): Promise<Target> {
  const { resources } = await loadManifests(existsSync(dir) ? [dir] : []);
  const present = resources.flatMap(({ resource, written, file }): Placed[] => {
    if (resource.kind === 'SkillGrant' || resource.metadata.namespace !== namespace) return [];
    const placed = { ...resource, spec: written.spec as JsonObject };
    // A copy in another folder is the user's own, whatever its label says.
    const isHome = relative(dir, file).split(sep)[0] === ownerOf(placed);
    return [isHome ? placed : { ...placed, metadata: { name: resource.metadata.name } }];
  });

  return {
    title: `the folder ${dir}`,
    namespace,
    present,
    rehearse: (steps) =>
      inScratch(tmpdir(), async (scratch) => {
        for (const step of steps) {
          const home = join(dir, step.package.name);
          if (!step.replaces && existsSync(home)) {
            throw new Refusal('ResourceConflict', `${home} exists and is not an install of that package: move it away`);
          }
          await unpack(step, join(scratch, step.package.name));
        }
      }),
    async apply(steps) {
      const notes: string[] = [];
      await mkdir(dir, { recursive: true });
      await inScratch(dir, (scratch) => {
        const staging = steps.map(
          (step): Change =>
            () =>
              unpack(step, join(scratch, step.package.name)),
        );
        const moves = steps.flatMap(({ package: { name }, replaces }) => {
          const arrival = move(join(scratch, name), join(dir, name));
          if (!replaces) return [arrival];
          const kept = join(dir, REPLACED, `${name}-${replaces.version}-${randomUUID().slice(0, 8)}`);
          notes.push(`What was ${labelOf(replaces)} is kept in ${kept}`);
          return [move(join(dir, name), kept), arrival];
        });
        return allOrNothing([...staging, ...moves]);
      });
      return [...notes, `Serve it with: skillgate dev ${dir}`];
    },
    close: async () => {},
  };
}

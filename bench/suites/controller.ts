// How the controller scales, on a real etcd and API server with a real gateway. All of them share all cores.
import { readFileSync } from 'node:fs';
import { pino } from 'pino';
import { Agent, request } from 'undici';
import type { Stored } from '../../src/controller/objects.ts';
import { isReady } from '../../src/controller/status/status-writer.ts';
import { TYPES } from '../../src/kube/objects.ts';
import { WatchCache } from '../../src/kube/watch-cache.ts';
import { grant, idOf, skill } from '../../test/support/dev.ts';
import { install } from '../../test/support/install.ts';
import type { ControlPlane } from '../../test/support/kubeconfig.ts';
import { startCluster, type Cluster } from '../support/cluster.ts';
import { usageOf } from '../support/machine.ts';
import { startSkill } from '../support/nginx.ts';
import { ANSWER } from '../support/quote.ts';
import { CLI, until, type Run } from '../support/run.ts';
import { elapsedMs, inParallel, median, percentile, timesMs } from '../support/samples.ts';
import { printTable, printTargets, transposed } from '../support/table.ts';

const [HOME, TEAM] = ['skillgate', 'team'];
const APPLIERS = 8;
const EDITS = 20;

/** No two have the same schema or family, so that no cache flatters the result. */
function skillNamed(name: string, more: object): Stored {
  const properties = { [name]: { type: 'string', maxLength: 200 }, limit: { type: 'integer', minimum: 1 } };
  const schema = { type: 'object', properties };
  return skill(name, { inputSchema: schema, outputSchema: schema, ...more }, { namespace: TEAM });
}

/** The API server's own count of the writes that only the controller makes here, its Lease aside. */
async function writes({ server: origin, certFile, adminToken }: ControlPlane): Promise<number> {
  const dispatcher = new Agent({ connect: { ca: readFileSync(certFile) } });
  const headers = { authorization: `Bearer ${adminToken}` };
  const { body } = await request(`${origin}/metrics`, { dispatcher, headers, reset: true });
  return (await body.text())
    .split('\n')
    .filter((line) => /^apiserver_request_total.*verb="(POST|PUT|PATCH|APPLY|DELETE)"/.test(line))
    .filter((line) => /resource="(configmaps|controllerrevisions|events)"|subresource="status"/.test(line))
    .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

async function settledWrites(plane: ControlPlane): Promise<number> {
  let count = -1;
  await until(async () => count === (count = await writes(plane)), 1000);
  return count;
}

/** Fills with `NAME/GENERATION` as Skills become Ready. */
function watchReady(run: Run, { admin }: Cluster): ReadonlySet<string> {
  const [ready, over] = [new Set<string>(), new AbortController()];
  run.defer(() => over.abort());
  new WatchCache<Stored>(admin, TYPES.Skill, { signal: over.signal, log: pino({ level: 'silent' }) }).subscribe(
    (current) => current && isReady(current) && ready.add(`${current.metadata.name}/${current.metadata.generation}`),
  );
  return ready;
}

async function measure(whole: Run, size: number, more: object = {}): Promise<Record<string, number>> {
  await using run = whole.part();
  const [{ url }, cluster] = [await startSkill(run), await startCluster(run)];
  const { admin, plane } = cluster;
  for (const name of [HOME, TEAM]) await cluster.createNamespace(name);
  const controllerFlags = [`--allow-endpoint=${new URL(url).host}`];
  const system = await install(plane, { home: HOME, watched: [TEAM], controllerFlags, cli: CLI });
  run.defer(system.stop);
  await admin.create(grant('all', { subjects: system.subjects, skills: ['*'] }, { namespace: TEAM }));
  const ready = watchReady(run, cluster);
  const apply = (name: string, edit: object = {}) =>
    admin.apply(skillNamed(name, { endpoint: { url: `${url}/invoke` }, ...more, ...edit }));

  const { controller, gateway } = system;
  const parts = Object.entries({ controller, gateway, 'API server': cluster.apiServer, etcd: cluster.etcd });
  const cpuBefore = parts.map(([, part]) => usageOf(part).cpuMs);
  const bulkMs = await elapsedMs(async () => {
    await inParallel(APPLIERS, Array(size).keys(), (index) => apply(`bulk${index}`));
    await until(() => ready.size === size, 10);
  });
  const cpu = parts.map(([name, part], index) => [`${name}, CPU s`, (usageOf(part).cpuMs - cpuBefore[index]) / 1000]);
  await settledWrites(plane);

  // Back to back, so that each one meets the pauses by which the controller gathers writes.
  const delays = await timesMs(run.quick ? 10 : 200, async (index) => {
    await apply(`single${index}`);
    await until(async () => (await system.request(`/skills/${idOf(`single${index}`)}/invoke`, {})).status === 200, 10);
  });

  async function writesForEach(edit: object, generation: number): Promise<number> {
    const before = await settledWrites(plane);
    for (let index = 0; index < EDITS; index++) {
      await apply(`bulk${index}`, edit);
      await until(() => ready.has(`bulk${index}/${generation}`), 5);
    }
    return ((await settledWrites(plane)) - before) / EDITS;
  }

  return {
    'all Ready, s': bulkMs / 1000,
    ...Object.fromEntries(cpu),
    'apply to callable, median ms': median(delays),
    'apply to callable, p99 ms': percentile(delays, 0.99),
    'writes for an edit of settings': await writesForEach({ owner: 'Us' }, 2),
    'writes for a new revision': await writesForEach({ owner: 'Us', timeoutMs: 5000 }, 3),
    "controller's peak MB": usageOf(controller).peakMb,
  };
}

export default async function controller(run: Run): Promise<void> {
  const size = run.quick ? EDITS : 1000;
  const [few, many] = [await measure(run, size), await measure(run, size * 5)];
  const proven = await measure(run, size, { examples: [{ name: 'one', input: {}, output: JSON.parse(ANSWER) }] });
  printTable('Skills', transposed({ [size]: few, [size * 5]: many, [`${size}, an example each`]: proven }));

  const growth = (row: string): number => many[row] / few[row];
  printTargets([
    { what: `s until ${size} are Ready`, figure: few['all Ready, s'], atMost: 20 },
    { what: `time for ${size * 5} / that`, figure: growth('all Ready, s'), atMost: 6 },
    { what: `apply to callable among ${size * 5}, p99 ms`, figure: many['apply to callable, p99 ms'], atMost: 1000 },
    {
      what: `writes for a revision among ${size * 5} / among ${size}`,
      figure: growth('writes for a new revision'),
      atMost: 1.1,
    },
  ]);
}

// How the controller scales, on a real etcd and API server with a real gateway. Linux only.
// Usage: node bench/controller.ts [--examples] [SIZE...]. With --examples, each Skill has one to be proven.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { pino } from 'pino';
import { Agent, request } from 'undici';
import type { Stored } from '../src/controller/objects.ts';
import { isReady } from '../src/controller/status-writer.ts';
import { KubeClient } from '../src/kube/client.ts';
import { kubeconfigCredentials } from '../src/kube/credentials.ts';
import { TYPES } from '../src/kube/objects.ts';
import { WatchCache } from '../src/kube/watch-cache.ts';
import { startControlPlane } from '../test/support/control-plane.ts';
import type { Daemon } from '../test/support/daemon.ts';
import { grant, idOf, skill } from '../test/support/dev.ts';
import { install } from '../test/support/install.ts';
import { writeKubeconfig, type ControlPlane } from '../test/support/kubeconfig.ts';
import { startSkills } from '../test/support/skill-server.ts';

const [HOME, TEAM] = ['skillgate', 'team'];
const APPLIERS = 8;
const SINGLES = 200;
const EDITS = 20;
const PATIENCE_MS = 600_000;
const TICKS_PER_SECOND = 100;

const { values, positionals } = parseArgs({ options: { examples: { type: 'boolean' } }, allowPositionals: true });
const server = await startSkills({ echo: (input: unknown) => input });

/** No two have the same schema or family, so that no cache flatters the result. */
function skillNamed(name: string, more: object = {}): Stored {
  const properties = { [name]: { type: 'string', maxLength: 200 }, limit: { type: 'integer', minimum: 1 } };
  const schema = { type: 'object', properties };
  const examples = values.examples ? [{ name: 'one', input: { limit: 1 }, output: { limit: 1 } }] : [];
  const spec = { ...server.endpoint('echo'), inputSchema: schema, outputSchema: schema, examples, ...more };
  return skill(name, spec, { namespace: TEAM });
}

function cpuSeconds({ pid }: Daemon): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
}

function peakMegabytes({ pid }: Daemon): number {
  return Math.round(Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024);
}

async function until(done: () => boolean | Promise<boolean>, intervalMs: number): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  while (!(await done())) {
    if (performance.now() > deadline) throw new Error(`gave up waiting for ${String(done)}`);
    await sleep(intervalMs);
  }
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

async function measure(size: number, plane: ControlPlane, [etcd, apiServer]: Daemon[], cleanUp: AsyncDisposableStack) {
  const admin = await KubeClient.connect(kubeconfigCredentials(writeKubeconfig(plane, { token: plane.adminToken })));
  const over = new AbortController();
  cleanUp.defer(() => (over.abort(), admin.close()));
  for (const name of [HOME, TEAM]) await admin.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } });
  const controllerFlags = [`--allow-endpoint=${new URL(server.origin).host}`];
  const system = await install(plane, { home: HOME, watched: [TEAM], controllerFlags });
  cleanUp.defer(system.stop);
  await admin.create(grant('all', { subjects: system.subjects, skills: ['*'] }, { namespace: TEAM }));

  const ready = new Set<string>();
  new WatchCache<Stored>(admin, TYPES.Skill, { signal: over.signal, log: pino({ level: 'silent' }) }).subscribe(
    (current) => current && isReady(current) && ready.add(`${current.metadata.name}/${current.metadata.generation}`),
  );

  const parts = [system.controller, system.gateway, apiServer, etcd];
  const cpuBefore = parts.map(cpuSeconds);
  const began = performance.now();
  const waiting = Array.from({ length: size }, (_, n) => skillNamed(`bulk${n}`)).values();
  await Promise.all(
    Array.from({ length: APPLIERS }, async () => {
      for (const object of waiting) await admin.apply(object);
    }),
  );
  await until(() => ready.size === size, 10);
  const seconds = (performance.now() - began) / 1000;
  const cpu = parts.map((part, index) => (cpuSeconds(part) - cpuBefore[index]).toFixed(1));
  await settledWrites(plane);

  // Back to back, so that each one meets the pauses by which the controller gathers writes.
  const delays: number[] = [];
  for (let n = 0; n < SINGLES; n++) {
    const appliedAt = performance.now();
    await admin.apply(skillNamed(`single${n}`));
    await until(async () => (await system.request(`/skills/${idOf(`single${n}`)}/invoke`, {})).status === 200, 10);
    delays.push(Math.round(performance.now() - appliedAt));
  }
  delays.sort((a, b) => a - b);

  const writesForEach = async (edit: object, generation: number): Promise<number> => {
    const before = await settledWrites(plane);
    for (let n = 0; n < EDITS; n++) {
      await admin.apply(skillNamed(`bulk${n}`, edit));
      await until(() => ready.has(`bulk${n}/${generation}`), 5);
    }
    return ((await settledWrites(plane)) - before) / EDITS;
  };

  return {
    'all Ready (s)': Number(seconds.toFixed(1)),
    'CPU (s): controller, gateway, API server, etcd': cpu.join(', '),
    'apply to callable, median (ms)': delays[SINGLES / 2],
    'apply to callable, p99 (ms)': delays[Math.ceil(SINGLES * 0.99) - 1],
    'writes for an edit of settings': await writesForEach({ owner: 'Us' }, 2),
    'writes for a new revision': await writesForEach({ owner: 'Us', timeoutMs: 5000 }, 3),
    "controller's peak memory (MB)": peakMegabytes(system.controller),
  };
}

const table: Record<string, Record<string, unknown>> = {};
for (const size of positionals.length > 0 ? positionals.map(Number) : [1000, 5000]) {
  await using cleanUp = new AsyncDisposableStack();
  const { plane, daemons, stop } = await startControlPlane();
  cleanUp.defer(stop);
  for (const [row, value] of Object.entries(await measure(size, plane, daemons, cleanUp))) {
    (table[row] ??= {})[`${size} Skills`] = value;
  }
}
console.table(table);
await server.close();

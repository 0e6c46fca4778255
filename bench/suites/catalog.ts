// A gateway with 5,000 skills and 1,000 grants beside one with a single skill, under `dev` and on a real API server.
import { grant, idOf } from '../../test/support/dev.ts';
import { startCluster, startGateway } from '../support/cluster.ts';
import { startDev, type Gateway, type Manifest } from '../support/gateway.ts';
import { cost, cpuMsFor, load, send, stallDuring, type Call } from '../support/load.ts';
import { usageOf } from '../support/machine.ts';
import { startSkill } from '../support/nginx.ts';
import { get, mcpRequest, quoteSkill, restCall } from '../support/quote.ts';
import { until, type Run } from '../support/run.ts';
import { inParallel, median, medians, repeat, timesMs } from '../support/samples.ts';
import { printTable, printTargets, transposed, type Row, type Target } from '../support/table.ts';
import { manySkills, TOOLS_SOURCE } from '../support/tools.ts';

const SKILLS = 5000;
const GRANTS = 1000;
const EDITS = 5;
const READS = 51;
const QUERIES = ['search customer orders', 'create a file', 'list the open tickets of a user', 'cancel meeting'];

type Figures = Record<string, number>;
type Start = (part: Run, name: string, resources: readonly Manifest[]) => Promise<Gateway>;

/** Half of them name the caller, so that they cannot all be passed over. */
function manyGrants(): Manifest[] {
  return Array.from({ length: GRANTS }, (_, index) => {
    const subjects = [{ serviceAccount: { namespace: 'large', name: index % 2 ? 'bench' : `agent-${index}` } }];
    return grant(`grant-${index}`, { subjects, skills: [idOf(`tool-${index}`)] });
  });
}

async function reads(gateway: Gateway): Promise<Figures> {
  const time = async (callOf: (turn: number) => Call): Promise<number> =>
    median(await timesMs(READS, (turn) => send(callOf(turn))));
  const search = (turn: number): Call =>
    get(gateway, `/skills?limit=10&q=${encodeURIComponent(QUERIES[turn % QUERIES.length])}`);
  const first = await stallDuring(restCall(gateway, 'quote'), () => send(search(0)));
  return {
    'list 100, ms': await time(() => get(gateway, '/skills')),
    'search, ms': await time(search),
    'first search, slowest call ms': first.stallMs,
    'unknown skill, ms': await time((turn) => ({
      ...restCall(gateway, `tol-${turn}`),
      statuses: [404],
      expected: 'skill_not_found',
    })),
  };
}

async function documents(gateway: Gateway): Promise<Figures> {
  const figures: Figures = {};
  const wholes = { 'tools/list': mcpRequest(gateway, 'tools/list'), OpenAPI: get(gateway, '/openapi.json') };
  for (const [name, call] of Object.entries(wholes)) {
    const { ms, stallMs } = await stallDuring(restCall(gateway, 'quote'), () => send(call));
    figures[`first ${name}, ms`] = ms;
    figures[`first ${name}, slowest call ms`] = stallMs;
    figures[`later ${name}, ms`] = median(await timesMs(3, () => send(call)));
  }
  return figures;
}

/** Each edit is a new revision. The CPU is counted without a caller, and the stall with one. */
async function edits(gateway: Gateway, skillUrl: string): Promise<Figures> {
  let timeoutMs = 20_000;
  async function edit(): Promise<void> {
    await gateway.save(quoteSkill('quote', skillUrl, { timeoutMs: ++timeoutMs }));
    const described = get(gateway, `/skills/${idOf('quote')}`);
    await until(async () => (await send(described)).includes(`"timeoutMs":${timeoutMs}`), 20);
  }
  const cpuMs = await cpuMsFor(gateway.server, () => repeat(EDITS, edit));
  const { ms, stallMs } = medians(await repeat(EDITS, () => stallDuring(restCall(gateway, 'quote'), edit)));
  return { 'an edit, CPU ms': cpuMs / EDITS, 'an edit, ms until served': ms, 'an edit, slowest call ms': stallMs };
}

/** Schemas are compiled on first use. An empty input uses each, whether it is accepted or not. */
async function useAll(gateway: Gateway, skills: readonly Manifest[]): Promise<Figures> {
  const callOnce = ({ metadata }: Manifest): Promise<Buffer> =>
    send({ ...restCall(gateway, metadata.name, '{}'), statuses: [200, 400], expected: '' });
  const cpuMs = await cpuMsFor(gateway.server, () => inParallel(8, skills, callOnce));
  return {
    "a skill's first call, CPU ms": cpuMs / skills.length,
    'peak MB, every skill used': usageOf(gateway.server).peakMb,
  };
}

async function compare(run: Run, start: Start, skillUrl: string, skills: readonly Manifest[]): Promise<Figures[]> {
  await using part = run.part();
  const quote = quoteSkill('quote', skillUrl);
  const small = await start(part, 'small', [quote]);
  const large = await start(part, 'large', [quote, ...skills, ...manyGrants()]);
  const both = [small, large];
  const figures = both.map(({ server, startup }): Figures => ({
    'ready, ms': startup.ms,
    'ready, CPU ms': startup.cpuMs,
    'peak MB, ready': usageOf(server).peakMb,
  }));

  const busy = { connections: 64, seconds: run.quick ? 1 : 2 };
  for (const gateway of both) await load(part, restCall(gateway, 'quote'), { ...busy, seconds: busy.seconds * 3 });
  const rounds = await repeat(run.quick ? 1 : 3, () =>
    repeat(both.length, (index) => cost(part, both[index].server, restCall(both[index], 'quote'), busy)),
  );
  for (const [index, gateway] of both.entries()) {
    Object.assign(
      figures[index],
      { 'CPU µs a call': median(rounds.map((round) => round[index].cpuUs)) },
      { 'peak MB, under load': usageOf(gateway.server).peakMb },
      await edits(gateway, skillUrl),
      await reads(gateway),
      await documents(gateway),
    );
  }
  Object.assign(figures[1], await useAll(large, skills));
  return figures;
}

function targetsOf(name: string, [small, large]: Figures[]): Target[] {
  const ratio = large['CPU µs a call'] / small['CPU µs a call'];
  const limits = {
    'ready, ms': 3000,
    'peak MB, under load': 300,
    'peak MB, every skill used': 300,
    'list 100, ms': 10,
    'search, ms': 10,
  };
  return [
    { what: `${name}: cost of a call / one skill's`, figure: ratio, atMost: 1.1 },
    ...Object.entries(limits).map(([row, atMost]) => ({ what: `${name}: ${row}`, figure: large[row], atMost })),
  ];
}

export default async function catalog(run: Run): Promise<void> {
  const { url } = await startSkill(run);
  const skills = manySkills(SKILLS, url);
  const dev = await compare(run, (part, _name, resources) => startDev(part, resources), url, skills);
  const cluster = await startCluster(run);
  const gateway = await compare(run, (part, ...rest) => startGateway(part, cluster, ...rest), url, skills);

  const columns: Record<string, Row> = {};
  for (const [name, [small, large]] of Object.entries({ gateway, dev })) {
    Object.assign(columns, { [`${name}, 1`]: small, [`${name}, ${SKILLS}`]: large });
  }
  printTable(`Skills (${TOOLS_SOURCE})`, transposed(columns));
  printTargets([...targetsOf('gateway', gateway), ...targetsOf('dev', dev)]);
}

// One small call through Skillgate with every default on, beside gateways that do less.
import { join } from 'node:path';
import { exportSPKI, generateKeyPair, SignJWT } from 'jose';
import { freePorts, type Daemon } from '../../test/support/daemon.ts';
import { chain, idOf } from '../../test/support/dev.ts';
import { startPostgres } from '../../test/support/postgres.ts';
import { startDev } from '../support/gateway.ts';
import { cost, load, send, type Call } from '../support/load.ts';
import { CORES, usageOf } from '../support/machine.ts';
import { startProxy, startSkill } from '../support/nginx.ts';
import { mcpCall, mcpRequest, quoteSkill, restCall, SCHEMAS, type Door } from '../support/quote.ts';
import type { Run } from '../support/run.ts';
import { medians } from '../support/samples.ts';
import { printTable, printTargets } from '../support/table.ts';

const CONNECTIONS = 64;
const ALONE = { connections: 1, seconds: 1 };

interface Subject {
  readonly server: Daemon;
  readonly call: Call;
}

async function baseline(run: Run, file: string, skillUrl: string, callOf: (door: Door) => Call): Promise<Subject> {
  const [{ publicKey, privateKey }, [port]] = await Promise.all([generateKeyPair('RS256'), freePorts(1)]);
  const claims = new SignJWT({ sub: 'bench' }).setProtectedHeader({ alg: 'RS256' }).setExpirationTime('2h');
  const env = {
    PORT: String(port),
    SKILL_URL: skillUrl,
    PUBLIC_KEY: await exportSPKI(publicKey),
    INPUT_SCHEMA: JSON.stringify(SCHEMAS.inputSchema),
  };
  const program = join(import.meta.dirname, '../baselines', file);
  const server = run.start([process.execPath, program], { core: CORES.measured, env });
  const call = callOf({ url: `http://127.0.0.1:${port}`, token: await claims.sign(privateKey) });
  await server.until(() => send(call));
  return { server, call };
}

/** Each has a gateway of its own, so that memory is its own too. */
async function skillgates(run: Run, skillUrl: string): Promise<Record<string, Subject>> {
  const quote = quoteSkill('quote', skillUrl);
  const step = (outputAs: string, grams: string) => ({
    skill: idOf('quote'),
    input: { grams, from: '{{input.from}}', to: '{{input.to}}' },
    outputAs,
  });
  const steps = [step('a', '{{input.grams}}'), step('b', '{{a.cents}}'), step('c', '{{b.cents}}')];
  async function rest(resources: Parameters<typeof startDev>[1], databaseUrl?: string): Promise<Subject> {
    const gateway = await startDev(run, resources, databaseUrl);
    return { server: gateway.server, call: restCall(gateway, resources[0].metadata.name) };
  }

  const postgres = await startPostgres('127.0.0.1', { durable: true });
  run.defer(() => postgres.close());
  const mcp = await startDev(run, [quote]);
  const [tool] = JSON.parse(String(await send(mcpRequest(mcp, 'tools/list')))).result.tools;
  return {
    'Skillgate, REST': await rest([quote]),
    'Skillgate, MCP': { server: mcp.server, call: mcpCall(mcp, tool.name) },
    'Skillgate, a write': await rest([quoteSkill('book', skillUrl, { effects: 'write' })]),
    'Skillgate, a chain of 3': await rest([chain('thrice', { ...SCHEMAS, steps }), quote]),
    "Skillgate on PostgreSQL (the gateway's share)": await rest([quote], postgres.url),
  };
}

export default async function calls(run: Run): Promise<void> {
  const skill = await startSkill(run);
  const proxy = await startProxy(run, skill.url);
  const unguarded = (url: string): Call => restCall({ url, token: 'unread' }, 'quote');
  const subjects = Object.entries<Subject>({
    'nginx as a plain proxy': { server: proxy.server, call: unguarded(proxy.url) },
    'express with fetch': await baseline(run, 'express.ts', skill.url, (door) => restCall(door, 'quote')),
    'MCP SDK': await baseline(run, 'mcp-sdk.ts', skill.url, (door) => mcpCall(door, 'quote')),
    ...(await skillgates(run, skill.url)),
  });

  const busy = { connections: CONNECTIONS, seconds: run.quick ? 1 : 2 };
  for (const [, { call }] of subjects) await load(run, call, { ...busy, seconds: busy.seconds * 2 });
  // Taking turns spreads the machine's moods over all subjects.
  const rounds: Awaited<ReturnType<typeof cost>>[][] = subjects.map(() => []);
  for (let round = 0; round < (run.quick ? 1 : 3); round++) {
    for (const [index, [, { server, call }]] of subjects.entries())
      rounds[index].push(await cost(run, server, call, busy));
  }

  const direct = await load(run, unguarded(skill.url), ALONE);
  const rows: Record<string, Record<string, number>> = {};
  for (const [index, [name, { server, call }]] of subjects.entries()) {
    const { cpuUs, perSecond, p99Ms } = medians(rounds[index]);
    rows[name] = {
      'CPU µs a call': cpuUs,
      'calls a second': perSecond,
      'p99 ms': p99Ms,
      'ms added, alone': (await load(run, call, ALONE)).p50Ms - direct.p50Ms,
      'peak MB': usageOf(server).peakMb,
    };
  }
  printTable(`${CONNECTIONS} connections, one core`, rows);

  const [rest, mcp] = [rows['Skillgate, REST'], rows['Skillgate, MCP']];
  const gain = (ours: typeof rest, other: string): number => rows[other]['CPU µs a call'] / ours['CPU µs a call'];
  printTargets([
    { what: "REST calls for each CPU-second / nginx's", figure: gain(rest, 'nginx as a plain proxy'), atLeast: 0.5 },
    { what: "MCP calls for each CPU-second / the SDK's", figure: gain(mcp, 'MCP SDK'), atLeast: 5 },
    { what: 'ms added for one caller alone', figure: rest['ms added, alone'], atMost: 1 },
    { what: 'peak MB under load', figure: Math.max(rest['peak MB'], mcp['peak MB']), atMost: 150 },
  ]);
}

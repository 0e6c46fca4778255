import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { expect, vi } from 'vitest';
import type { Agent, Answer } from '../support/agent.ts';
import { PATIENTLY, type Namespace } from '../support/kubectl.ts';
import { gatewayOrigins } from '../support/release.ts';
import type { Scene } from '../support/scene.ts';
import { READ, WRITE, type Execution } from './skills.ts';

/** What callers saw of one fault. */
export interface Trial {
  fault: string;
  answers: Answer[];
  failed: Answer[];
  /** A 200 that is not the echo of its input or whose write never ran, or `executed: no` for a write that ran. */
  wrong: Answer[];
  executions: Execution[];
  /** The keys of writes that ran more than once. */
  repeated: string[];
  /** From the first failure to the last, retries after the recovery aside. */
  failingMs: number;
  healedMs: number;
}

/** Causes a fault and waits for Kubernetes' part of the recovery. */
export type Fault = (controls: {
  /** An outage calls this when it ends. */
  over: () => void;
  /** Starts a long write, and strikes once it runs. That write must be cut short. */
  duringWrite: (strike: (execution: Execution) => Promise<unknown>, origin?: string) => Promise<void>;
}) => Promise<unknown>;

const WARM_UP_MS = 500;
/** Just inside the skill's timeout. */
const LONG_WRITE_MS = 9000;

const keyOf = ({ sent }: Answer): string | undefined => JSON.parse(sent).key;
const invocationOf = ({ headers }: Answer): string | undefined => headers['skill-invocation-id'];

export interface Conditions {
  /** How long the slow reads take. Every trial ends by waiting for them. */
  slowMs?: number;
}

export async function underCalls(
  { namespace, agent }: Scene,
  name: string,
  fault: Fault,
  { slowMs = 400 }: Conditions = {},
): Promise<Trial> {
  const loads = await Promise.all([
    agent.load(
      READ,
      [1, 2, 3].map((ms) => ({ ms })),
      { callers: 2, pauseMs: 100 },
    ),
    // These two keep calls in flight on every pod, whenever it stops.
    agent.load(READ, [{ ms: slowMs }]),
    agent.load(WRITE, [{ ms: 300 }, { ms: 400 }, { ms: 500 }], { keyed: true }),
  ]);
  const stop = () => Promise.all(loads.map((load) => load.stop((sent, { input }) => isDeepStrictEqual(sent, input))));

  await sleep(WARM_UP_MS);
  const cutShort: Answer[] = [];
  let since = performance.now();
  try {
    await fault({
      over: () => (since = performance.now()),
      duringWrite: async (strike, origin) => void cutShort.push(await interruptWrite(agent, strike, origin)),
    });
    await healed(namespace, agent);
  } catch (error) {
    await stop();
    throw error;
  }
  const healedMs = performance.now() - since;
  const tallies = await stop();
  const failedAt = tallies.flatMap(({ failed }) => failed.map(({ startedAt, ms }) => startedAt + ms));

  // Each write that failed is tried once more, now that it can get through.
  const retries = await Promise.all(
    [...Map.groupBy([...cutShort, ...tallies[2].failed], keyOf)].map(([key, [{ sent }]]) =>
      agent.call(WRITE, JSON.parse(sent), { headers: { 'idempotency-key': key! } }),
    ),
  );
  const answers = [...tallies.flatMap((tally) => tally.answers), ...cutShort, ...retries];
  const keys = new Set(answers.flatMap((answer) => keyOf(answer) ?? []));
  const executions = (await executionsSoFar(agent)).filter(({ key }) => keys.has(key));
  const runs = Map.groupBy(executions, ({ key }) => key);

  const misleads = (answer: Answer): boolean => {
    const ran = runs.get(keyOf(answer)!)?.some(({ invocation }) => invocation === invocationOf(answer));
    return answer.status === 200 ? keyOf(answer) !== undefined && !ran : answer.body?.executed === 'no' && ran === true;
  };
  return {
    fault: name,
    answers,
    failed: answers.filter(({ status }) => status !== 200),
    wrong: [...tallies.flatMap((tally) => tally.wrong), ...answers.filter(misleads)],
    executions,
    repeated: [...runs].filter(([, each]) => each.length > 1).map(([key]) => key),
    failingMs: Math.max(...failedAt) - Math.min(...failedAt),
    healedMs,
  };
}

async function executionsSoFar(agent: Agent): Promise<Execution[]> {
  return JSON.parse((await agent.get('/', { origin: 'http://counter', anonymous: true })).text);
}

async function interruptWrite(
  agent: Agent,
  strike: (execution: Execution) => Promise<unknown>,
  origin?: string,
): Promise<Answer> {
  const key = randomUUID();
  const answer = agent.call(WRITE, { ms: LONG_WRITE_MS, key }, { origin, headers: { 'idempotency-key': key } });
  const running = async () => (await executionsSoFar(agent)).find((execution) => execution.key === key);
  await strike((await vi.waitUntil(running, { ...PATIENTLY, interval: 50 }))!);
  expect((await answer).status).toBeOneOf([0, 502]);
  return answer;
}

/** An edit reaches both gateways, which takes a leader, the registry and live watches, and both serve both skills. */
async function healed(namespace: Namespace, agent: Agent): Promise<void> {
  const description = randomUUID();
  await namespace.patch('skill/reader', { spec: { description } });
  await vi.waitFor(async () => {
    const origins = await gatewayOrigins();
    expect(origins).toHaveLength(2);
    for (const origin of origins) {
      expect((await agent.get(`/skills/${READ}`, { origin })).body).toMatchObject({ description });
      for (const id of [READ, WRITE])
        expect(await agent.call(id, { ms: 0 }, { origin })).toMatchObject({ status: 200 });
    }
  }, PATIENTLY);
}

/** The invocations that the log must hold: each that was answered with a receipt, and each write that ran. */
export function owedRecords({ answers, executions }: Trial): string[] {
  const acknowledged = answers.filter(({ status, headers }) => status === 200 || headers['skill-receipt']);
  return [
    ...new Set([...acknowledged.map(invocationOf), ...executions.map(({ invocation }) => invocation)]),
  ] as string[];
}

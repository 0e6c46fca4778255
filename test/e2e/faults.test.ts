import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, inject, test, vi } from 'vitest';
import { LABELS } from '../../src/api/names.ts';
import { kill, revived } from './faults/kill.ts';
import { freshGateway, leadingPod, replacingEveryPod, restart } from './faults/own-pods.ts';
import { startRelay, THROUGH_RELAY, withoutApiServer } from './faults/relay.ts';
import { READ, skillsAt } from './faults/skills.ts';
import { tableOf } from './faults/table.ts';
import { owedRecords, underCalls } from './faults/trial.ts';
import { restartDatabase } from './support/database.ts';
import { namesOf, PATIENTLY, run } from './support/kubectl.ts';
import { verify } from './support/receipts.ts';
import { gatewayOrigins, HIGHLY_AVAILABLE, install, originOf, system } from './support/release.ts';
import { server } from './support/resources.ts';
import { scene } from './support/scene.ts';

const NAMESPACE = 'e2e-faults';
// With namespaced Roles only, which no other file tries.
const VALUES = [HIGHLY_AVAILABLE, `--set=watchNamespaces={${NAMESPACE}}`, ...THROUGH_RELAY];
const SKILLS = ['skill/reader', 'skill/writer'];
const LONG_CALLS = { slowMs: 2000 };

beforeAll(startRelay);
const { namespace, agent } = scene(NAMESPACE, ...VALUES);

const trials = [];
let recorded;
let release = 1;

beforeAll(async () => {
  await namespace.apply(...server('counter', 'counter.mjs', 80));
  await namespace.waitFor('Ready', 'pod/counter');
  await namespace.publish(...skillsAt(release), agent.grant('all', { skills: ['faults:*'] }));
});

afterAll(() => console.log(tableOf(trials, recorded)));

/** No fault may cause a wrong answer or a repeated write, and Skillgate must heal from each. */
async function survives(name, fault, conditions) {
  const trial = await underCalls({ namespace, agent }, name, fault, conditions);
  trials.push(trial);
  expect(trial).toMatchObject({ wrong: [], repeated: [] });
  expect(trial.executions).not.toEqual([]);
  return trial;
}

async function goesUnnoticed(name, fault, conditions) {
  const trial = await survives(name, fault, conditions);
  expect(trial.failed).toEqual([]);
  return trial;
}

const skillPods = () => namespace.pods(LABELS.skill);
const skillDeployments = async () => (await namespace.get('deployments')).items;

describe('a graceful event fails no call:', () => {
  test('a skill rollout that changes image and schema together', async () => {
    const { answers } = await goesUnnoticed(
      'Skill rollout',
      async () => {
        const old = namesOf(await skillPods());
        await namespace.publish(...skillsAt(++release));
        await namespace.kubectl('wait', '--for=delete', '--timeout=90s', 'pods', ...old);
      },
      LONG_CALLS,
    );
    expect(new Set(answers.map(({ body }) => body.release))).toEqual(new Set([release - 1, release]));
  });

  test('a key rotation', async () => {
    const { answers } = await goesUnnoticed('Key rotation', async () => {
      await run(process.execPath, ['src/cli/main.ts', 'audit', 'rotate-key', `--namespace=${system.name}`]);
      for (const origin of await gatewayOrigins()) {
        const keys = async () => (await agent.get('/.well-known/jwks.json', { origin })).body.keys;
        await expect.poll(keys, PATIENTLY).toHaveLength(2);
      }
    });
    await Promise.all([answers[0], answers.at(-1)].map((answer) => verify(agent, answer)));
  });

  test('a leader change', () =>
    goesUnnoticed('Leader change', async () => {
      await system.kubectl('delete', 'pod', (await leadingPod()).metadata.name);
    }));

  test('a restart', () => goesUnnoticed('Restart', () => replacingEveryPod(restart), LONG_CALLS));

  test('a helm upgrade', () =>
    goesUnnoticed(
      '`helm upgrade`',
      () => replacingEveryPod(() => install(...VALUES, '--set=logLevel=warn')),
      LONG_CALLS,
    ));
});

describe('a hard fault gives no wrong answer, runs no write twice, and heals:', () => {
  beforeAll(restart);

  async function killInMidRollout(pods) {
    const before = namesOf(await skillDeployments());
    await namespace.apply(...skillsAt(++release));
    await expect
      .poll(async () => namesOf(await skillDeployments()).some((name) => !before.includes(name)), PATIENTLY)
      .toBe(true);
    await Promise.all(pods.map((pod) => kill(system, pod)));
    expect((await agent.call(READ, { ms: 0 })).body?.release).not.toBe(release);

    await Promise.all([namespace.waitFor('Ready', ...SKILLS), ...pods.map((pod) => revived(system, pod))]);
    expect((await agent.call(READ, { ms: 0 })).body).toMatchObject({ release });
  }

  test('kill -9 of one pod of each skill, in mid-write', async () => {
    const pods = await skillPods();
    await survives('`kill -9` of a skill', async ({ duringWrite }) => {
      const victims = [pods.find(({ metadata }) => metadata.labels[LABELS.skill] === 'reader')];
      await duringWrite(({ pod }) => {
        victims.push(pods.find(({ metadata }) => metadata.name === pod));
        return Promise.all(victims.map((victim) => kill(namespace, victim)));
      });
      await Promise.all(victims.map((victim) => revived(namespace, victim)));
    });
  });

  test('kill -9 of a gateway, in mid-write', async () => {
    const pod = await freshGateway();
    await survives('`kill -9` of a gateway', async ({ duringWrite }) => {
      await duringWrite(() => kill(system, pod), originOf(pod));
      await revived(system, pod);
    });
  });

  test('kill -9 of the controller in mid-rollout, which callers do not notice', async () => {
    const pods = [await leadingPod()];
    await goesUnnoticed('`kill -9` of the leader in mid-rollout', () => killInMidRollout(pods));
  });

  test('kill -9 of both together', async () => {
    const pods = [await leadingPod(), await freshGateway()];
    await survives('`kill -9` of both in mid-rollout', () => killInMidRollout(pods));
  });

  test('PostgreSQL restarted', async () => {
    const { failed } = await survives('PostgreSQL restarted', ({ over }) =>
      restartDatabase(inject('databaseRestartUrl')).then(over),
    );
    expect(failed.map(({ body }) => body?.code)).toContain('audit_unavailable');
  });

  test('the registry deleted, which callers do not notice', () =>
    goesUnnoticed('Registry deleted', async () => {
      expect(
        await system.kubectl('delete', 'configmaps', `--selector=${LABELS.registry}=true`, '--wait=false'),
      ).toContain('deleted');
    }));

  test('the API server unreachable for a minute, which callers do not notice', () =>
    goesUnnoticed('API server unreachable for 60 s', async ({ over }) => {
      await withoutApiServer(async () => {
        await namespace.patch('skill/reader', { spec: { description: 'Cut off.' } });
        await sleep(60_000);
        expect((await agent.get(`/skills/${READ}`)).body.description).not.toBe('Cut off.');
      });
      over();
    }));

  test("the skills' Deployments deleted", () =>
    survives("Skills' Deployments deleted", async () => {
      const old = namesOf(await skillPods());
      await namespace.kubectl('delete', 'deployments', '--all', '--wait=false');
      await vi.waitFor(async () => {
        const staying = (await skillPods()).filter(({ metadata }) => !metadata.deletionTimestamp);
        expect(namesOf(staying).filter((name) => old.includes(name))).toEqual([]);
        expect(staying.map(({ status }) => status.containerStatuses?.[0].ready)).toEqual([true, true, true, true]);
      }, PATIENTLY);
    }));
});

test('afterwards, the log holds every acknowledged call and every write that ran, and all of it verifies', async () => {
  const audit = (args, stdin) =>
    run(
      'kubectl',
      ['--namespace', system.name, 'exec', '--stdin', 'deployment/skillgate-gateway', '--', ...args],
      stdin,
    );
  const owed = trials.flatMap(owedRecords);
  expect(owed).not.toEqual([]);

  // A killed gateway's writes are recorded by another, once their deadlines have passed.
  await vi.waitFor(async () => {
    const lines = await audit(['skillgate', 'audit', 'export', '--format=jsonl']);
    recorded = new Set(
      lines
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).id),
    );
    expect(owed.filter((id) => !recorded.has(id))).toEqual([]);
  }, PATIENTLY);

  const jwks = (await agent.get('/.well-known/jwks.json')).text;
  const script = 'cat >/tmp/jwks.json && skillgate audit verify --jwks=/tmp/jwks.json --output=json';
  const findings = JSON.parse(await audit(['sh', '-c', script], jwks));
  expect(findings).toMatchObject({ valid: true, faults: [] });
  expect(findings.calls).toBeGreaterThanOrEqual(owed.length);
});

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { folders } from '../market/packages.ts';
import { skillgate } from '../support/dev.ts';
import { PATIENTLY } from './support/kubectl.ts';
import { system } from './support/release.ts';
import { resource, shape, skill } from './support/resources.ts';
import { scene } from './support/scene.ts';

// With a short pre-stop delay, the next file gets its own gateway sooner.
const { namespace, agent } = scene('e2e-market', '--set=market.enabled=true,gateway.preStopSeconds=1');

const DOUBLE = 'market:run:double:v1';
const QUADRUPLE = 'market:run:quadruple:v1';
const contract = { inputSchema: shape({ x: 'integer' }), outputSchema: shape({ x: 'integer' }) };

const cwd = folders()({
  'double/skill.json': JSON.stringify(
    skill('double', { id: DOUBLE, ...contract, sandbox: { source: 'export default ({ x }) => ({ x: 2 * x })' } }),
  ),
  'quadruple/package.yaml': 'dependencies: {double: ^1.0.0}',
  'quadruple/chain.json': JSON.stringify(
    resource('SkillChain', 'quadruple', {
      id: QUADRUPLE,
      description: 'Multiplies by four.',
      ...contract,
      steps: [
        { skill: DOUBLE, input: { x: '{{input.x}}' }, outputAs: 'twice' },
        { skill: DOUBLE, input: { x: '{{twice.x}}' } },
      ],
    }),
  ),
});

async function forwardGateway() {
  const args = ['--namespace', system.name, 'port-forward', '--address=127.0.0.1', 'service/skillgate-gateway', ':80'];
  const forward = spawn('kubectl', args, { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void forward.kill());
  const [line] = await once(forward.stdout, 'data');
  return `http://${/from (\S+)/.exec(line)[1]}`;
}

test('a package with a dependency is packed, published, found, rated, installed and called', async () => {
  const [url, token] = await Promise.all([
    forwardGateway(),
    namespace.kubectl('create', 'token', 'agent', '--audience=skillgate'),
    system.publish(agent.grant('market', { skills: ['market:*'], permissions: ['market:publish'] })),
  ]);
  onTestFinished(async () => {
    await system.kubectl('delete', 'skillgrant/market');
  });
  async function run(...args) {
    const env = { SKILLGATE_URL: url, SKILLGATE_TOKEN: token.trim() };
    const { code, stdout, stderr } = await skillgate(args, { cwd, env });
    expect(code, stderr).toBe(0);
    return stdout.trim();
  }

  await run('keygen', '--out', 'key');
  await Promise.all(['double', 'quadruple'].map(async (dir) => run('publish', await run('pack', dir, '--key', 'key'))));
  expect(await run('install', 'quadruple', '--trust', 'key.pub', '-n', namespace.name)).toContain(
    'install double@1.0.0',
  );
  await run('rate', 'quadruple', '5');
  expect(JSON.parse(await run('search', 'multiply', '-o', 'json')).packages).toMatchObject([
    { name: 'quadruple', downloads: 1, rating: { average: 5, count: 1 } },
  ]);

  await namespace.waitFor('Ready', 'skill/double', 'skillchain/quadruple');
  await expect.poll(() => agent.call(QUADRUPLE, { x: 3 }), PATIENTLY).toMatchObject({ status: 200, body: { x: 12 } });
});

import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openPackage } from '../../src/market/package.ts';
import { chain, grant, skillgate, startDev } from '../support/dev.ts';
import { archiveOf, folders, packagedSkill, packageFiles, publisher, stranger } from './packages.ts';

const folder = folders();

const install = (cwd, wanted, ...flags) =>
  skillgate(['install', wanted, '--trust', 'trusted.pub', '--dir', 'skills', ...flags], {
    cwd,
    env: { SKILLGATE_URL: undefined },
  });

test('a package and its dependency are packed, published, found, rated, installed and called', async () => {
  const dev = await startDev();
  onTestFinished(() => dev.stop());
  const cwd = folder({
    ...packageFiles({ name: 'base' }),
    key: publisher.privateKey.export({ type: 'pkcs8', format: 'pem' }),
    'relay/package.yaml': 'dependencies: {base: ^1.0.0}',
    'relay/chain.json': JSON.stringify(chain('relay', { steps: [{ skill: 'test:run:base:v1', input: '{{input}}' }] })),
  });
  const env = { SKILLGATE_URL: dev.url, SKILLGATE_TOKEN: /SKILLGATE_TOKEN=(\S+)/.exec(dev.output())[1] };
  async function run(...args) {
    const { code, stdout, stderr } = await skillgate(args, { cwd, env });
    expect(code, stderr).toBe(0);
    return stdout.trim();
  }

  const [packed] = await Promise.all([run('pack', 'relay', '--key', 'key'), run('publish', 'base-1.0.0.spkg')]);
  await run('publish', packed);
  const [plan] = await Promise.all([
    run('install', 'relay@^1', '--trust', 'trusted.pub', '--dir', dev.dir),
    run('rate', 'relay', '4'),
  ]);
  expect(plan).toMatch(/install base@1.0.0.*\n.*skill\/base.*sandbox\ninstall relay@1.0.0[^]*Installed relay@1.0.0/);
  expect(await run('search', 'relay')).toMatch(/^relay +1\.0\.0 +4\.0 \(1\) +1 +The relay skill\.$/m);
  await expect.poll(async () => (await dev.call('relay', { n: 1 })).body, { timeout: 20_000 }).toEqual({ n: 1 });
});

test.concurrent('an upgrade keeps the edited folder that it replaces, and a dry run changes nothing', async ({
  expect,
}) => {
  const cwd = folder(packageFiles({ name: 'app', code: { 'old.js': '' } }, { name: 'app', version: '1.1.0' }));
  await install(cwd, 'app-1.0.0.spkg');
  writeFileSync(join(cwd, 'skills/app/old.js'), 'my edit');
  expect((await install(cwd, 'app-1.1.0.spkg', '--dry-run')).stdout).toContain('upgrade app@1.1.0 from 1.0.0');
  expect((await install(cwd, 'app-1.0.0.spkg')).stdout).toContain('nothing to change');
  const kept = /is kept in (.*)/.exec((await install(cwd, 'app-1.1.0.spkg')).stdout)[1];
  expect(readFileSync(join(cwd, kept, 'old.js'), 'utf8')).toBe('my edit');
  expect(readdirSync(join(cwd, 'skills/app'))).toEqual(['skills.yaml']);
});

const app = (dependencies, more = {}) => ({ name: 'app', dependencies, ...more });
const base = { name: 'base' };
const hidden = JSON.stringify(grant('all', { subjects: [{ agent: 'me' }], skills: ['*'] }));

test.concurrent.for([
  ['UntrustedKey: app@1.0.0', packageFiles(app({}, { key: stranger }))],
  ['UntrustedKey: base@1.0.0', packageFiles(app({ base: '*' }), { ...base, key: stranger })],
  ['base-1.0.0.spkg: BadArchive', { ...packageFiles(app({ base: '*' })), 'base-1.0.0.spkg': 'text' }],
  ['VersionConflict', packageFiles(app({ base: '^2' }), base)],
  ['DependencyCycle', packageFiles(app({ base: '*' }), { ...base, dependencies: { app: '*' } })],
  [
    'ResourceConflict: app@1.0.0 has skill/base',
    packageFiles(app({ base: '*' }, { resources: [packagedSkill('base')] }), base),
  ],
  [
    'resource in x.yaml that its manifest does not',
    packageFiles(app({ base: '*' }, { code: { 'x.yaml': hidden } }), base),
  ],
  [
    'skill/app, spec.inputSchema',
    packageFiles(app({}, { resources: [packagedSkill('app', { inputSchema: { type: 'x' } })] })),
  ],
])('nothing is installed after %s', async ([message, files], { expect }) => {
  const cwd = folder(files);
  expect(await install(cwd, 'app-1.0.0.spkg')).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
  expect(existsSync(join(cwd, 'skills'))).toBe(false);
});

test("a folder of the user's own is not replaced", async () => {
  const cwd = folder({ ...packageFiles(app({ base: '*' }), base), 'skills/app/notes.txt': 'mine' });
  expect((await install(cwd, 'app-1.0.0.spkg')).stderr).toContain('ResourceConflict: skills/app exists');
  expect(readdirSync(join(cwd, 'skills'), { recursive: true })).toEqual(['app', 'app/notes.txt']);
});

test('a market cannot pass an old release off as a new one', async () => {
  const old = archiveOf({ name: 'app' });
  const versions = [{ version: '2.0.0', dependencies: {}, digest: (await openPackage(old)).digest }];
  const server = createServer(({ url }, response) =>
    response.end(url.endsWith('/archive') ? old : JSON.stringify({ versions })),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { stderr } = await install(folder(packageFiles()), 'app', '--url', `http://127.0.0.1:${server.address().port}`);
  expect(stderr).toContain('WrongPackage');
});

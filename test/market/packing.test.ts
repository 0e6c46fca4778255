import { createPrivateKey } from 'node:crypto';
import { chmodSync, existsSync, readFileSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parsePublicKey } from '../../src/contract/request-signature.ts';
import { openPackage } from '../../src/market/package.ts';
import { grant, skill, skillgate } from '../support/dev.ts';
import { folders, publisher } from './packages.ts';

const folder = folders();
const KEY = publisher.privateKey.export({ type: 'pkcs8', format: 'pem' });
const keyFile = join(folder({ key: KEY }), 'key');

const SOURCE = 'export default (input) => input';
const documents = (...items) => items.map((item) => JSON.stringify(item)).join('\n---\n');
const ECHO = documents(skill('echo', { sandbox: { source: SOURCE } }));
const SECRET = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'api' }, stringData: { token: 'hunter2' } };

const THREE_FORMATS = {
  'package.yaml': '\ufeffname: trio\r\nversion: 2.1.0\r\ndependencies:\r\n  base: ^1.0.0 # a comment\r\n',
  'echo.yaml': ECHO,
  'plain/skill.yaml':
    'skill_id: a:b:c:v1\ndescription: Plain.\noutput_schema: {}\ninput_schema: {properties: {id: {maximum: 9007199254740993}}}',
  'plain/skill.js': SOURCE,
  'cap/capability.yaml':
    'name: cap\nversion: 1.10\ninput_schema: {properties: {x: {default: null}}}\noutput_schema: {}',
  'cap/skill.ts': SOURCE,
  'données/run.sh': 'exit 0',
};

async function pack(dir, env = {}) {
  const out = join(dir, 'out');
  const result = await skillgate(['pack', dir, '--key', keyFile, '--out', out], { env });
  return { ...result, wrote: existsSync(out), archive: result.code === 0 && readFileSync(result.stdout.trim()) };
}

test('keygen writes a private key and one that a grant accepts, and overwrites neither', async () => {
  const file = join(folder(), 'keys/me');
  expect((await skillgate(['keygen', '--out', file])).code).toBe(0);
  const written = readFileSync(file, 'utf8');
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const { x } = parsePublicKey(readFileSync(`${file}.pub`, 'utf8')).export({ format: 'jwk' });
  expect(createPrivateKey(written).export({ format: 'jwk' }).x).toBe(x);
  expect(await skillgate(['keygen', '--out', file])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('exists'),
  });
  expect(readFileSync(file, 'utf8')).toBe(written);
});

test('manifests and plain files pack to the same bytes whatever the times, time zone and order', async () => {
  const [first, second] = [folder(THREE_FORMATS), folder(Object.fromEntries(Object.entries(THREE_FORMATS).reverse()))];
  for (const path of Object.keys(THREE_FORMATS)) utimesSync(join(second, path), 1e9, 1e9);
  chmodSync(join(first, 'données/run.sh'), 0o755);
  chmodSync(join(second, 'données/run.sh'), 0o700);
  const [a, b] = await Promise.all([pack(first, { TZ: 'Pacific/Kiritimati' }), pack(second, { TZ: 'America/Adak' })]);
  expect(a.stdout, a.stderr).toMatch(/out\/trio-2\.1\.0\.spkg\n$/);
  expect(b.archive).toEqual(a.archive);

  const opened = await openPackage(a.archive);
  expect(opened).toMatchObject({ dependencies: { base: '^1.0.0' }, executables: ['données/run.sh'] });
  const ids = opened.resources.map(({ resource }) => resource.spec.id);
  expect(ids).toEqual(['local:run:cap:v1.10', 'test:run:echo:v1', 'a:b:c:v1']);
  expect(JSON.stringify(opened.resources)).toContain('9007199254740993');
});

test('keys, hidden files, Secrets, grants and audit data stay out', async () => {
  const { archive, stderr } = await pack(
    folder({
      'echo.yaml': `${ECHO}\n---\n${documents(grant('all', { subjects: [{ agent: 'me' }], skills: ['*'] }), SECRET)}`,
      'secret.yaml': documents(SECRET),
      'deep/signing': KEY,
      '.env': 'TOKEN=hunter2',
      'deep/prod.env': 'TOKEN=hunter2',
      '.git/config': '',
      'node_modules/x/index.js': '',
      'data/skillgate.db': '',
      'data/other': '',
      'echo-0.9.0.spkg': '',
      'README.md': 'A key starts with -----BEGIN PRIVATE KEY-----.',
    }),
  );
  const opened = await openPackage(archive);
  expect(opened).toMatchObject({ name: 'echo', version: '1.0.0', resources: [{ resource: { kind: 'Skill' } }] });
  expect([...opened.code.keys()]).toEqual(['README.md']);
  expect(stderr).toMatch(/left out {2}deep\/signing[^]*SkillGrant all[^]*secret\.yaml/);
});

test.concurrent.for([
  ['Symlink: link', { 'echo.yaml': ECHO }, (dir) => symlinkSync(folder({ outside: '' }), join(dir, 'link'))],
  ['PrivateKey: settings.json', { 'echo.yaml': ECHO, 'settings.json': JSON.stringify({ key: KEY }) }],
  ['package.yaml:1:1: version: must be a semantic', { 'echo.yaml': ECHO, 'package.yaml': 'version: one' }],
  ['bad.yaml:1:', { 'echo.yaml': ECHO, 'bad.yaml': documents(skill('bad', {})) }],
])('pack refuses with %s', async ([message, files, prepare], { expect }) => {
  const dir = folder(files);
  prepare?.(dir);
  expect(await pack(dir)).toMatchObject({ code: 1, wrote: false, stderr: expect.stringContaining(message) });
});

import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Daemon } from '../support/daemon.ts';

const CHECKOUT = join(import.meta.dirname, '../..');
const root = mkdtempSync(join(tmpdir(), 'skillgate-release-'));

const CONSUMER = `import { defineSkill, SkillgateClient } from 'skillgate/sdk';

interface Skills {
  'demo:split:bill:v1': { input: { cents: number; people: number }; output: { shares: number[] } };
}

export const skill = defineSkill(({ n }: { n: number }) => ({ twice: n * 2 }));
const client = new SkillgateClient<Skills>({ url: process.env.SKILLGATE_URL!, token: process.env.SKILLGATE_TOKEN });
// @ts-expect-error The input is typed.
export const wrong = () => client.invoke('demo:split:bill:v1', { cents: 'ten', people: 3 });
const { output } = await client.invoke('demo:split:bill:v1', { cents: 10, people: 3 });
console.log(output.shares.join());
`;

// What `npm run` passes on would tie these installs to the checkout.
const outside = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(config_(local_)?prefix|package_|lifecycle_)/.test(name)),
);
outside.PATH = process.env.PATH.split(':')
  .filter((folder) => !folder.includes('node_modules'))
  .join(':');

const run = (cwd: string, command: string, args: string[], env = {}) =>
  promisify(execFile)(command, args, { cwd, env: { ...outside, ...env } });
const install = (cwd: string, ...args: string[]) =>
  run(cwd, 'npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', ...args]);

/** A repository of the files as they are now, committed or not, with nothing installed or built. */
async function repository() {
  const folder = join(root, 'repository');
  const { stdout } = await run(CHECKOUT, 'git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of stdout.split('\0')) {
    if (file && existsSync(join(CHECKOUT, file))) cpSync(join(CHECKOUT, file), join(folder, file));
  }
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgSign=false'];
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '--quiet', '-m', 'Release']]) {
    await run(folder, 'git', args);
  }
  return `git+file://${folder}`;
}

/** Each installs into `home`, and gives the command's path. The packages land in `home/lib/node_modules`. */
const INSTALLS = {
  async 'a tarball, globally'(home: string) {
    const { stdout } = await run(CHECKOUT, 'npm', ['pack', '--silent', '--pack-destination', home]);
    await install(home, '--global', '--prefix', home, join(home, stdout.trim()));
    return join(home, 'bin/skillgate');
  },
  async 'a git URL, in a project'(home: string) {
    await install(join(home, 'lib'), await repository());
    return join(home, 'lib/node_modules/.bin/skillgate');
  },
};

afterAll(() => rmSync(root, { recursive: true }));

describe.concurrent.each(Object.entries(INSTALLS))('installed from %s', (_, installInto) => {
  const home = mkdtempSync(join(root, 'home-'));
  const project = join(home, 'lib');
  let command: string, dev: Daemon, connection: { SKILLGATE_URL: string; SKILLGATE_TOKEN: string };

  beforeAll(async () => {
    mkdirSync(project);
    writeFileSync(join(project, 'package.json'), '{"type": "module"}');
    command = await installInto(home);
    await run(project, command, ['init', 'skills']);
    dev = new Daemon(command, ['dev', join(project, 'skills'), '--port', '0', '--data', join(project, 'data')]);
    const [, url, token] = await dev.logs(/SKILLGATE_URL=(\S+) SKILLGATE_TOKEN=(\S+)\n/);
    connection = { SKILLGATE_URL: url, SKILLGATE_TOKEN: token };
    writeFileSync(join(project, 'consumer.ts'), CONSUMER);
  });
  afterAll(() => dev?.stop('SIGTERM'));

  test('init and dev serve a call whose receipt is verified', async () => {
    const call = ['invoke', 'demo:split:bill:v1', '{"cents": 100, "people": 3}'];
    expect(await run(project, command, call, connection)).toEqual({
      stdout: '{"shares":[34,33,33]}',
      stderr: expect.stringContaining('receipt verified'),
    });
  });

  test('the portal and the files that it names are served', async () => {
    const page = `${connection.SKILLGATE_URL}/docs`;
    const html = await (await fetch(page)).text();
    const types = [...html.matchAll(/(?:src|href)="([^"#]+)"/g)].map(async ([, path]) =>
      (await fetch(new URL(path, page))).headers.get('content-type').replace(/;.*/, ''),
    );
    expect(new Set(await Promise.all(types))).toEqual(new Set(['image/svg+xml', 'text/css', 'text/javascript']));
  });

  test('skillgate/sdk makes a call', async () => {
    expect((await run(project, process.execPath, ['consumer.ts'], connection)).stdout).toBe('4,3,3\n');
  });

  test('skillgate/sdk type-checks, its own declarations included', async () => {
    const flags = '--noEmit --strict --module nodenext --target es2024 --types node --typeRoots'.split(' ');
    const [tsc, types] = ['.bin/tsc', '@types'].map((path) => join(CHECKOUT, 'node_modules', path));
    const { stdout, code } = await run(project, tsc, [...flags, types, 'consumer.ts']).catch((error) => error);
    expect({ stdout, code }).toEqual({ stdout: '' });
  });

  // Most commands load their code only when they run, so a missing package would show late.
  test('every package that the code imports is a dependency, and the reverse', async () => {
    const folder = join(project, 'node_modules/skillgate');
    const pattern = String.raw`( from |import[ (])'[@a-z][^' :]*'[;)]`;
    const { stdout } = await run(folder, 'grep', ['-rhoE', '--include=*.js', '--exclude-dir=portal', pattern, 'dist']);
    const imported = [...stdout.matchAll(/'((?:@[^/]+\/)?[^/'\n]+)[^'\n]*'/g)].map(([, name]) => name);
    const { dependencies } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    expect(new Set(imported)).toEqual(new Set(Object.keys(dependencies)));
  });
});

test('the lockfile names no registry', () => {
  expect(readFileSync(join(CHECKOUT, 'package-lock.json'), 'utf8')).not.toContain('"resolved"');
});

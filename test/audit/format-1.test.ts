// The files in format-1 were written by the first release. Never regenerate them: every later release must read them.
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { checkBundle, checkReceipt } from '../ledger/second-verifier.ts';
import { skillgate } from '../support/dev.ts';
import { gateways } from './scene.ts';

const cwd = mkdtempSync(join(tmpdir(), 'skillgate-format-'));
cpSync(join(import.meta.dirname, 'format-1'), cwd, { recursive: true });
afterAll(() => rmSync(cwd, { recursive: true }));
const start = gateways();

const read = (name) => readFileSync(join(cwd, name), 'utf8');
const run = (command, env = {}) => skillgate(command.split(' '), { cwd, env: { SKILLGATE_DATABASE_URL: '', ...env } });
const claims = checkReceipt(read('receipt.txt').trim(), JSON.parse(read('jwks.json')));
const VERIFY = 'verify --receipt receipt.txt --jwks jwks.json';

test('a receipt verifies', async () => {
  const { code, stdout } = await run(`${VERIFY} --input input.txt --output output.txt`);
  expect([code, JSON.parse(stdout)]).toEqual([0, claims]);
});

test.each(['bundle.jsonl', '--data .'])('%s verifies', async (source) => {
  const { code, stdout } = await run(`audit verify ${source} --jwks jwks.json --receipt receipt.txt -o json`);
  expect([code, JSON.parse(stdout)]).toMatchObject([0, { valid: true, calls: 7, withoutPayloads: 1 }]);
});

test('the bundle is as the manual describes', () => {
  expect(checkBundle(read('bundle.jsonl').trim().split('\n'), JSON.parse(read('jwks.json')))).toBe(7);
});

test('a gateway opens the store, serves its records and adds to it', async () => {
  const dataDir = join(cwd, 'upgraded');
  cpSync(join(cwd, 'skillgate.db'), join(dataDir, 'skillgate.db'));
  const dev = await start({ dataDir }, []);
  const children = [{ output: { n: 1 } }, { output: { n: 2 } }];
  expect(await dev.record(claims.id)).toMatchObject({ receipt: read('receipt.txt').trim(), children });
  await dev.call('nothing');
  await dev.stop();
  expect(dev.output()).toContain('keys that are not published');
  expect((await run('audit verify --data upgraded --receipt receipt.txt')).stdout).toMatch(/^Verified: 8 record/);
});

writeFileSync(join(cwd, 'edited.txt'), `${read('output.txt')}\n`);
test.each([
  [`${VERIFY} --output edited.txt`, "the file's last newline"],
  ['verify --receipt input.txt --jwks jwks.json', 'input.txt holds no receipt'],
  ['verify --receipt receipt.txt --jwks input.txt', 'input.txt is not a key set'],
  ['audit verify .', 'give --data .'],
  ['audit verify input.txt', 'this is not a bundle'],
  ['audit verify --data nowhere', 'cannot open the store in nowhere'],
  ['audit verify --data .', 'names another', { SKILLGATE_DATABASE_URL: 'postgres://127.0.0.1/never-opened' }],
  ['audit export --data . --out input.txt', 'overwrites nothing'],
  ['audit backup --data . --out .', 'overwrites nothing'],
  ['audit prune --data . --before 2027-02-30', 'Give a date'],
  ['audit prune --data . --before 1d', 'holds no signing key'],
])('%s fails, and says why', async (command, reason, env) => {
  expect(await run(command, env)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(reason) });
});

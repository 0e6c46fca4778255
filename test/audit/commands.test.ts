import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { checkBundle } from '../ledger/second-verifier.ts';
import { skill, skillgate } from '../support/dev.ts';
import { onBothStores } from '../support/postgres.ts';
import { startSkills } from '../support/skill-server.ts';
import { audit, everythingIn, gateways } from './scene.ts';

// One gateway runs through these tests, in order.
onBothStores('audit commands', ({ place, open }) => {
  const start = gateways();
  let dev, skills, where, jwks, answer;
  const path = (name) => join(where.dataDir, name);
  const file = (name, text) => (writeFileSync(path(name), text), path(name));

  beforeAll(async () => {
    skills = await startSkills({ echo: (_, { body }) => body });
    where = await place();
    dev = await start(where, [skill('echo', skills.endpoint('echo'))], ['--log-level', 'info']);
    jwks = file('jwks.json', `\uFEFF${(await dev.send('/.well-known/jwks.json')).text}\r\n`);
    const headers = { 'x-session-id': 'one', 'idempotency-key': 'k' };
    answer = await dev.call('echo', '{"n":9007199254740993,"name":"to-be-forgotten"}', { headers });
    await dev.call('echo', '=1+1,"x"\n@b', { headers: { 'x-session-id': '+two', 'x-agent-id': 'a;=cmd' } });
  });
  afterAll(() => skills.close());

  test('a filtered bundle verifies offline, and shows what it lacks', async () => {
    expect((await audit(where, 'export', '--session', 'one', '--since', '1h', '--out', path('bundle'))).code).toBe(0);
    const lines = readFileSync(path('bundle'), 'utf8').trim().split('\n');
    expect(checkBundle(lines, JSON.parse(lines[0]).jwks)).toBe(1);
    const other = await dev.call('echo');
    const receipts = file('receipts', `${answer.receipt}\n${other.receipt}`);
    const { code, stdout } = await skillgate([
      'audit',
      'verify',
      path('bundle'),
      '--jwks',
      jwks,
      '--receipt',
      receipts,
      '-o',
      'json',
    ]);
    expect([code, JSON.parse(stdout).faults]).toEqual([1, [{ id: other.id, message: 'the bundle lacks this record' }]]);
  });

  test('JSON Lines keep digits, and CSV runs no formula', async () => {
    const jsonl = await audit(where, 'export', '--format', 'jsonl', '--session', 'one');
    expect(JSON.parse(jsonl.stdout)).toMatchObject({ id: answer.id, payloads: { output: answer.text } });
    const { stdout } = await audit(where, 'export', '--format', 'csv', '--outcome', 'invalid_json');
    for (const cell of [`,'+two,`, `,"a;=cmd",`, `,"'=1+1,""x""\n@b",,"{""problem""`]) expect(stdout).toContain(cell);
  });

  test('a backup is a store that verifies unchanged, and a later receipt shows that it ends early', async () => {
    expect((await audit(where, 'backup', '--out', path('backup'))).code).toBe(0);
    expect(readdirSync(path('backup'))).toEqual(['skillgate.db']);
    const [copy, bytes] = [{ dataDir: path('backup') }, readFileSync(path('backup/skillgate.db'))];
    const later = await dev.call('echo');
    const { code, stdout } = await audit(copy, 'verify', '--jwks', jwks, '--receipt', file('later', later.receipt));
    expect(code).toBe(1);
    expect(stdout).toMatch(/^chain 1, group \d+: it is gone.*\nFAILED with 1 fault\(s\): 3 record/);
    expect(readFileSync(path('backup/skillgate.db')).equals(bytes)).toBe(true);
    expect(await (await open(copy)).db.selectFrom('idempotency_keys').selectAll().execute()).toHaveLength(1);
  });

  test("a prune leaves no trace of old payloads, and the log verifies against the gateway's checkpoints", async () => {
    const before = new Date().toISOString();
    const kept = await dev.call('echo', { name: 'to-be-kept' });
    expect((await audit(where, 'prune', '--before', before)).code).toBe(0);
    expect(await everythingIn(await open(where), where)).not.toContain('to-be-forgotten');
    expect(await dev.record(answer.id)).toMatchObject({ pruned: true, receipt: answer.receipt });
    expect(await dev.record(kept.id)).toMatchObject({ pruned: false, input: kept.body });
    await dev.kill('SIGTERM');
    const { code, stdout } = await audit(where, 'verify', '--jwks', jwks, '--checkpoint', file('log', dev.output()));
    expect([code, stdout.split('\n')[0]]).toEqual([0, 'Verified: 5 record(s), 4 of them without their payloads.']);
  });
});

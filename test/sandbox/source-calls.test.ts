import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startSource, type Running } from './running.ts';

const SOURCE = `\uFEFFinterface Input { code?: string }\r
let calls: number = await Promise.resolve(0);\r
export default async (input: Input) => {\r
  if (input.code === 'fail') throw new RangeError('no rate');\r
  return input.code ? eval(input.code) : { calls: ++calls, input };\r
};`;

let skill: Running;
const evaluate = (code: string, timeoutMs?: number) => skill.call({ code }, { timeoutMs });
const expectHealthy = async () => expect((await skill.call({})).body).toEqual({ calls: 1, input: {} });

beforeAll(async () => {
  skill = await startSource(SOURCE, [], { TZ: 'Asia/Tokyo' });
});
afterAll(() => skill.stop());

describe('values', () => {
  test('big integers are BigInt, and keep their digits both ways', async () => {
    const input = '{"id":9007199254740993,"low":[-123456789012345678901234567890],"text":"9007199254740993"}';
    expect((await skill.call(input)).text).toBe(`{"calls":1,"input":${input}}`);
    expect((await skill.call('{"code":"input.id + 2n","id":9007199254740993}')).text).toBe('9007199254740995');
  });

  test('text survives, whatever it holds', async () => {
    const input = { text: '运费 😀 \0 \ud800 \u2028 "\\', ['__proto__']: 1 };
    expect((await skill.call(input)).text).toBe(JSON.stringify({ calls: 1, input }));
  });

  test('a decimal that would be rounded is refused', async () => {
    const { status, body } = await skill.call('{"rate":0.12345678901234567890123}');
    expect([status, body.message]).toEqual([422, expect.stringContaining('"rate"')]);
  });

  test.each([
    ['({ rate: 0 / 0 })', 'NaN at "rate"'],
    ['undefined', 'returned undefined'],
    ['({ tags: new Set([1]) })', 'Set at "tags"'],
    ['new Promise(() => {})', 'nothing can settle'],
    ['fail', 'RangeError: no rate (line 4)'],
    ['throw "plain"', 'plain'],
    ['throw null', 'null'],
    ['throw 1n', '1'],
    ['throw Promise.resolve(1)', 'threw'],
  ])('%s is a failure that says why', async (code, cause) => {
    const { status, body } = await evaluate(code);
    expect([status, body.message]).toEqual([500, expect.stringContaining(cause)]);
    await expectHealthy();
  });

  test('InputError blames the input', async () => {
    const answer = await evaluate('throw new InputError("no such city")');
    expect(answer).toMatchObject({ status: 422, body: { message: 'no such city' } });
  });

  test('a body that is not JSON is a 400', async () => {
    expect((await skill.call('{"a":')).status).toBe(400);
  });

  test('console goes to the log, within a limit', async () => {
    const code = 'console.log("saw", { id: 1n }); for (let i = 0; i < 1e4; i++) console.error("noise"); 1';
    await skill.call({ code }, { headers: { 'skill-invocation-id': 'call-1' } });
    const printed = () => String(skill.log.find((line) => line.invocationId === 'call-1')?.console);
    await expect.poll(printed).toMatch(/^saw {"id":"1n"}\nnoise/);
    expect(printed().length).toBeLessThanOrEqual(8192);
  });
});

describe('isolation', () => {
  test('there is no way to the network, files or environment', async () => {
    const names = ['process', 'require', 'fetch', 'WebSocket', 'WebAssembly', 'std', 'os', 'setTimeout'];
    const { body } = await evaluate(`${JSON.stringify(names)}.filter((name) => name in globalThis)`);
    expect(body).toEqual([]);
    expect((await evaluate('import("node:fs")')).status).toBe(500);
    expect((await evaluate('Math.random.constructor("return typeof process")()')).body).toBe('undefined');
    expect((await evaluate('new Date(0).getHours()')).body).toBe(0);
  });

  test('nothing is left of an earlier call', async () => {
    await evaluate('calls = 7; globalThis.kept = 1; Array.prototype.kept = 2');
    expect((await evaluate('[calls, typeof kept, typeof [].kept]')).body).toEqual([0, 'undefined', 'undefined']);
  });

  test('calls made together draw different random numbers', async () => {
    const answers = await Promise.all(Array.from({ length: 100 }, () => evaluate('Math.random()')));
    expect(new Set(answers.map(({ body }) => body)).size).toBe(100);
  });
});

describe('limits', () => {
  const CATASTROPHIC = '/^(a+)+$/.test("a".repeat(60) + "!")';
  const NATIVE_LOOP = 'Array.prototype.indexOf.call({ length: 2 ** 53 - 1 }, 1)';

  test.each([
    'for (;;);',
    'for (;;) try { for (;;); } catch {}',
    '(async () => { for (;;) await 0; })()',
    CATASTROPHIC,
    NATIVE_LOOP,
  ])('%s is stopped at the deadline, on every thread', async (code) => {
    for (let round = 0; round < 2; round++) {
      const answers = await Promise.all([evaluate(code, 100), evaluate(code, 100)]);
      expect(answers.map(({ status }) => status)).toEqual([504, 504]);
    }
    await expectHealthy();
  });

  test('health and other calls are answered during a stuck call, and hanging up ends it', async () => {
    for (let round = 0; round < 3; round++) {
      const caller = new AbortController();
      const stuck = skill.call({ code: NATIVE_LOOP }, { timeoutMs: 600_000, signal: caller.signal });
      expect((await fetch(`${skill.url}/healthz`)).status).toBe(200);
      await expectHealthy();
      caller.abort();
      await expect(stuck).rejects.toThrow('aborted');
    }
  });

  test.each([
    'const all = []; for (;;) all.push("x".repeat(1e5) + all.length)',
    'const all = []; for (;;) all.push({})',
    'const all = []; for (;;) try { all.push(new Uint8Array(1e5).fill(1)) } catch {}',
    'try { new ArrayBuffer(1e9) } catch {} "caught"',
  ])('%s runs out of memory, with the process bounded', async (code) => {
    const before = skill.residentMb();
    for (let round = 0; round < 10; round++) {
      const { status, body } = await evaluate(code);
      expect([status, body.message]).toEqual([500, expect.stringContaining('out of memory')]);
    }
    expect(skill.residentMb() - before).toBeLessThan(40);
    await expectHealthy();
  });

  test('the cap is the stated size, and garbage does not count towards it', async () => {
    expect((await evaluate('new Uint8Array(4.5 * 2 ** 20).length')).status).toBe(200);
    expect((await evaluate('new Uint8Array(6 * 2 ** 20).length')).status).toBe(500);
    expect((await evaluate('for (let i = 0; i < 2e5; i++) { const a = {}; a.self = a; } 1')).status).toBe(200);
    expect((await skill.call({ text: 'x'.repeat(4e6) })).body.message).toContain('out of memory');
  });

  test('--memory-mb raises the cap, and calls that reach it do not add up', async () => {
    const source = 'export default (mb) => Array.from({ length: mb }, () => new Uint8Array(2 ** 20).fill(1)).length';
    const roomy = await startSource(source, ['--memory-mb', '64']);
    onTestFinished(() => roomy.stop());
    const before = roomy.residentMb();
    for (let round = 0; round < 10; round++) expect((await roomy.call(65)).status).toBe(500);
    expect((await roomy.call(63)).body).toBe(63);
    expect(roomy.residentMb() - before).toBeLessThan(2 * 64);
  });

  test.each(['(function down() { down(); })()', 'JSON.parse("[".repeat(2e5))', 'eval("(".repeat(2e5))'])(
    '%s is a stack overflow',
    async (code) => {
      const { status, body } = await evaluate(code);
      expect([status, body.message]).toEqual([500, expect.stringContaining('stack overflow')]);
      expect((await evaluate('(function depth(n) { return n && 1 + depth(n - 1); })(2000)')).body).toBe(2000);
    },
  );
});

test('nothing is written to stderr', () => {
  expect(skill.stderr()).toBe('');
});

test('a faulty source is refused at start, with its line', async () => {
  await expect(startSource('\nexport default (;')).rejects.toThrow(/^exit 1: .*skill: line 2: syntax error/);
});

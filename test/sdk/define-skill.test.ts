import { once } from 'node:events';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { defineSkill, InputError, type SkillContext } from '../../src/sdk/index.ts';
import { call } from '../sandbox/running.ts';

async function serve(run: (input: any, context: SkillContext) => unknown) {
  const server = await defineSkill(run).listen({ port: 0, host: '127.0.0.1', log: pino({ enabled: false }) });
  onTestFinished(() => server.close());
  return server;
}

test('a skill gets BigInt and its context, and answers with exact digits', async () => {
  const { url } = await serve(({ id }, { agent, invocationId, traceparent }) => [
    id + 2n,
    agent,
    invocationId,
    traceparent,
  ]);
  const headers = { 'skill-agent': 'planner', 'skill-invocation-id': 'call-1', traceparent: 'trace' };
  const { text } = await call(url, '{"id":9007199254740993}', { headers });
  expect(text).toBe('[9007199254740995,"planner","call-1","trace"]');
});

test('each outcome has its status, and is counted', async () => {
  const { url } = await serve(({ city }) => {
    if (city === 'Atlantis') throw new InputError('no such city');
    if (city === 'Oslo') throw new Error('the provider is down');
    return { celsius: city === 'Lima' ? 19 : Number.NaN };
  });
  expect(await call(url, { city: 'Lima' })).toMatchObject({ status: 200, body: { celsius: 19 } });
  expect(await call(url, { city: 'Atlantis' })).toMatchObject({ status: 422, body: { message: 'no such city' } });
  expect(await call(url, { city: 'Oslo' })).toMatchObject({ status: 500, body: { message: 'the provider is down' } });
  expect(await call(url, {})).toMatchObject({ status: 500, body: { message: expect.stringContaining('NaN') } });
  expect((await call(url, '')).status).toBe(400);
  expect((await call(url, {}, { headers: { 'skill-timeout-ms': 'soon' } })).status).toBe(400);
  expect((await call(url, ' '.repeat(65 * 2 ** 20))).status).toBe(413);
  expect((await fetch(`${url}/other`)).status).toBe(404);

  const metrics = await (await fetch(`${url}/metrics`)).text();
  expect(metrics).toContain('skill_handler_calls_total{status="500"} 2');
  expect(metrics).toContain('skill_handler_duration_seconds_count 7');
});

test('the deadline is kept even by a skill that never answers', async () => {
  let signal: AbortSignal | undefined;
  const { url } = await serve((_input, context) => new Promise(() => (signal = context.signal)));
  expect((await call(url, {}, { timeoutMs: 200 })).status).toBe(504);
  expect(signal?.aborted).toBe(true);
});

test('a caller that hangs up aborts the signal', async () => {
  const caller = new AbortController();
  let reason: unknown;
  const { url } = await serve(async (_input, { signal }) => {
    caller.abort();
    await once(signal, 'abort');
    reason = signal.reason;
  });
  await expect(call(url, {}, { signal: caller.signal })).rejects.toThrow('aborted');
  await expect.poll(() => reason).toMatchObject({ code: 'cancelled' });
});

test('idle connections are kept for longer than a minute', async () => {
  const { url } = await serve(() => null);
  expect((await fetch(`${url}/healthz`)).headers.get('keep-alive')).toBe('timeout=75');
});

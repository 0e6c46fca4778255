import { once } from 'node:events';
import { Agent, get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { listen } from '../../src/gateway/listener.ts';

// A connection that the server closes unannounced fails the call that its client was just sending.

async function ask(url, agent) {
  const request = get(url, { agent });
  const [response] = await once(request, 'response');
  await once(response.resume(), 'end');
  return { connection: response.headers.connection, reused: request.reusedSocket };
}

test('a call in flight when the listener stops is told not to reuse its connection', async () => {
  const held = Promise.withResolvers();
  const listener = await listen((_request, response) => held.resolve(response), 0, '127.0.0.1');
  const answer = ask(listener.url, new Agent({ keepAlive: true }));
  const response = await held.promise;

  const closed = listener.close();
  response.end();
  expect(await answer).toMatchObject({ connection: 'close' });
  await closed;
});

test('an idle connection may be used once more, and the listener lingers no longer than that', async () => {
  const listener = await listen((_request, response) => response.end(), 0, '127.0.0.1');
  const agent = new Agent({ keepAlive: true });
  expect(await ask(listener.url, agent)).toMatchObject({ connection: 'keep-alive' });

  const closed = listener.close(3_600_000);
  await sleep(600);
  expect(await ask(listener.url, agent)).toEqual({ connection: 'close', reused: true });
  await closed;
});

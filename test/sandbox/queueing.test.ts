import { expect, test } from 'vitest';
import { CallQueue } from '../../src/sandbox/queue.ts';

function busyQueue() {
  const queue = new CallQueue(1);
  const { promise, resolve } = Promise.withResolvers<void>();
  const ran: string[] = [];
  const add = (input: string, signal = new AbortController().signal) =>
    queue.run(input, signal, async () => {
      await promise;
      ran.push(input);
    });
  void add('first');
  return { add, ran, release: resolve };
}

test('calls run in order, and one that gave up never runs', async () => {
  const { add, ran, release } = busyQueue();
  const caller = new AbortController();
  const [second, third, fourth] = [add('second'), add('third', caller.signal), add('fourth')];
  caller.abort(new Error('gone'));
  await expect(third).rejects.toThrow('gone');
  release();
  await Promise.all([second, fourth]);
  expect(ran).toEqual(['first', 'second', 'fourth']);
});

test.each([
  ['many calls', Array.from({ length: 512 }, () => '{}')],
  ['a few large calls', Array.from({ length: 4 }, () => 'x'.repeat(4 * 2 ** 20))],
])('%s fill the queue, until they have run', async (_name, inputs) => {
  const { add, release } = busyQueue();
  const waiting = inputs.map((input) => add(input));
  await expect(add('{}')).rejects.toMatchObject({ status: 503 });
  release();
  await Promise.all(waiting);
  await expect(Promise.all([add('{}'), add('{}')])).resolves.toHaveLength(2);
});

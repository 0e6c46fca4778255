import { afterAll, beforeAll, expect, test } from 'vitest';
import { checkReceipt } from '../ledger/second-verifier.ts';
import { grant, skill } from '../support/dev.ts';
import { onBothStores } from '../support/postgres.ts';
import { startSkills } from '../support/skill-server.ts';
import { audit, gateways, PATIENTLY } from './scene.ts';

onBothStores('two replicas', ({ place }) => {
  const start = gateways();
  let skills, where, replicas;
  beforeAll(async () => {
    skills = await startSkills({ pay: () => ({ run: skills.calls.pay.length }), dear: () => ({}) });
    const resources = [
      skill('pay', { effects: 'write', ...skills.endpoint('pay') }),
      skill('dear', { costEstimate: 0.1, ...skills.endpoint('dear') }),
      grant('budget', { subjects: [{ agent: 'thrifty' }], skills: ['*'], budget: { perDay: 1.7 } }),
    ];
    where = await place();
    replicas = await Promise.all([start(where, resources), start(where, resources)]);
  });
  afterAll(() => skills.close());

  const hundredTimes = (call) => Promise.all(Array.from({ length: 100 }, (_, n) => call(replicas[n % 2])));
  const pay = (dev, key, token) => dev.call('pay', { cents: 5 }, { token, headers: { 'idempotency-key': key } });
  const keysOf = async (dev) => (await dev.send('/.well-known/jwks.json')).body;

  test("100 concurrent calls with one key run the skill once, and another agent's key is another key", async () => {
    const answers = await hundredTimes((dev) => pay(dev, 'order-1'));
    expect(skills.calls.pay).toHaveLength(1);
    const first = answers.find(({ status }) => status === 200);
    expect(answers.filter(({ id, body }) => id !== first.id && body.code !== 'in_progress')).toEqual([]);
    for (const dev of replicas) {
      expect(await pay(dev, 'order-1')).toMatchObject({ body: { run: 1 }, id: first.id, receipt: first.receipt });
      expect(await dev.records('outcome=ok')).toMatchObject([{ id: first.id }]);
      expect(await dev.records()).toHaveLength(101 + replicas.indexOf(dev));
    }
    expect((await pay(replicas[0], 'order-1', await replicas[0].token('other'))).body).toEqual({ run: 2 });
  });

  test('concurrent calls spend a budget exactly', async () => {
    const token = await replicas[0].token('thrifty');
    const answers = await hundredTimes((dev) => dev.call('dear', {}, { token }));
    expect(answers.filter(({ body }) => body.code === 'budget_exceeded')).toHaveLength(83);
    expect(skills.calls.dear).toHaveLength(17);
  });

  test('receipts and stored answers outlive two key rotations', async () => {
    const before = await pay(replicas[0], 'order-2');
    const { length } = (await keysOf(replicas[0])).keys;
    await audit(where, 'rotate-key');
    const { stdout } = await audit(where, 'rotate-key');
    for (const dev of replicas) {
      await expect.poll(async () => (await keysOf(dev)).keys, PATIENTLY).toHaveLength(length + 2);
      const { keys } = await keysOf(dev);
      expect(checkReceipt(before.receipt, { keys }).id).toBe(before.id);
      expect(await pay(dev, 'order-2')).toMatchObject({ text: before.text, id: before.id });
      const after = await dev.call('dear');
      expect(checkReceipt(after.receipt, { keys: keys.filter(({ kid }) => stdout.includes(kid)) }).id).toBe(after.id);
    }
    expect(await audit(where, 'verify')).toMatchObject({ code: 0 });
  });
});

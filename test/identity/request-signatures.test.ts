import { createHash, generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import * as fc from 'fast-check';
import { afterEach, expect, it, vi } from 'vitest';
import { parsePublicKey, parseRequestSignature, signRequest } from '../../src/contract/request-signature.ts';
import { agent, countOutcomes, OPEN, outcomeOf, setUp } from './access.ts';
import { twoHandles } from './replicas.ts';
import { onBothStores } from '../support/postgres.ts';

const pemOf = ({ publicKey }) => publicKey.export({ type: 'spki', format: 'pem' });
const [first, second] = [generateKeyPairSync('ed25519'), generateKeyPairSync('ed25519')];
const unsigned = { method: 'POST', path: '/skills/a:b:c:v1/invoke?x=1', body: Buffer.from('{"cents":5}') };
const signed = (pair = first) => ({ ...unsigned, signature: signRequest(unsigned, pair.privateKey) });

afterEach(() => vi.useRealTimers());

it('parses what it signs, and no header with a stray character', async () => {
  const { signature } = signed();
  expect(parseRequestSignature(signature).bytes).toHaveLength(64);
  const property = fc.property(
    fc.nat(signature.length),
    fc.constantFrom('\n', '\t', '=', ',', ';', '+', '/', 'é'),
    (at, stray) => {
      expect(parseRequestSignature(signature.slice(0, at) + stray + signature.slice(at))).toBeUndefined();
    },
  );
  await fc.assert(property, { seed: 1 });
});

it('reads Ed25519 public keys only, however their lines end', () => {
  expect(parsePublicKey(`\uFEFF${pemOf(first).replaceAll('\n', '\r\n')}`).equals(first.publicKey)).toBe(true);
  const others = [
    first.privateKey.export({ type: 'pkcs8', format: 'pem' }),
    pemOf(generateKeyPairSync('x25519')),
    'key',
  ];
  for (const pem of others) expect(parsePublicKey(pem)).toBeUndefined();
});

onBothStores('a request signature', (harness) => {
  const stores = twoHandles(harness);

  function guarded() {
    const access = setUp(stores);
    access.grant('bank/signed', { publicKeys: [pemOf(first)] });
    return access;
  }

  it('can be made from the documented bytes', async () => {
    const [time, nonce] = [Math.floor(Date.now() / 1000), randomUUID()];
    const digest = createHash('sha256').update(unsigned.body).digest('hex');
    const bytes = Buffer.from(`skillgate-request-v1\nPOST\n${unsigned.path}\n${digest}\n${time}\n${nonce}`);
    const signature = `t=${time}, nonce=${nonce}, sig=${sign(null, bytes, first.privateKey).toString('base64url')}`;
    expect(await outcomeOf(guarded().call({ request: { ...unsigned, signature } }))).toBe('ok');
  });

  it('covers the method, path, body, time and nonce', async () => {
    const { call } = guarded();
    const request = signed();
    const changes = [
      { method: 'PUT' },
      { path: '/skills/a:b:c:v1/invoke' },
      { body: Buffer.from('{"cents":6}') },
      { signature: request.signature.replace(/\d+/, (time) => time - 1) },
      { signature: request.signature.replace('nonce=', 'nonce=a') },
      signed(second),
    ];
    for (const change of changes)
      await expect(call({ request: { ...request, ...change } })).rejects.toThrow(/does not match/);
    await expect(call({ request: { ...request, signature: 'yes' } })).rejects.toThrow(/must have the form/);
    await call({ request });
  });

  it('is accepted once across replicas and callers, but serves all child calls of its request', async () => {
    const { call, grant } = guarded();
    const copied = signed();
    const copies = Array.from({ length: 20 }, (_, index) => call({ request: { ...copied }, replica: index % 2 }));
    expect(await countOutcomes(copies)).toEqual({ ok: 1, unauthenticated: 19 });
    grant('bank/bob', { subjects: [{ agent: 'bob' }], publicKeys: [pemOf(first)] });
    await expect(call({ request: { ...copied }, as: agent('bob') })).rejects.toThrow(/used before/);
    const request = signed();
    expect(await countOutcomes([call({ request }), call({ request, skill: OPEN })])).toEqual({ ok: 2 });
  });

  it('is demanded whatever other grants, conditions or tokens allow', async () => {
    const { call, grant, caller } = setUp(stores);
    grant('bank/free');
    grant('skillgate/keys', { permissions: [], when: 'false', publicKeys: [pemOf(first)] });
    await expect(call()).rejects.toThrow(/is required/);
    await expect(call({ as: agent(caller.name, ['pay', 'read']) })).rejects.toThrow(/is required/);
    await call({ request: signed() });
    grant('bank/keys', { publicKeys: [pemOf(second)] });
    await expect(call({ request: signed(second) })).rejects.toThrow(/grants in skillgate/);
    grant('skillgate/more', { publicKeys: [pemOf(second)] });
    await call({ request: signed(second) });
  });

  it.each([[[]], [['not a key']]])('cannot be met with the keys %j', async (publicKeys) => {
    const { call, grant } = setUp(stores);
    grant('bank/a', { publicKeys });
    expect(await countOutcomes([call(), call({ request: signed() })])).toEqual({ unauthenticated: 2 });
  });

  it('is demanded of everyone by requireSignatures', async () => {
    const { call, grant, authorizer, caller } = setUp(stores, true);
    grant('bank/a');
    await expect(call({ request: signed() })).rejects.toThrow(/no grant that applies lists publicKeys/);
    await expect(authorizer.admitRead(caller, signed())).rejects.toThrow(/no grant that applies lists publicKeys/);
    grant('bank/a', { publicKeys: [pemOf(first)] });
    await call({ request: signed() });
    await expect(authorizer.admitRead(caller, { ...unsigned })).rejects.toThrow(/is required/);
    expect(await authorizer.admitRead(caller, signed())).toEqual([]);
  });

  it("closes one namespace's records to an unsigned read, and all if Skillgate's own grant demands it", async () => {
    const { grant, authorizer, caller } = guarded();
    grant('shop/signed', { publicKeys: [pemOf(second)] });
    expect(await authorizer.admitRead(caller, { ...unsigned })).toEqual(['bank', 'shop']);
    expect(await authorizer.admitRead(caller, signed(second))).toEqual(['bank']);
    grant('skillgate/signed', { publicKeys: [pemOf(first)] });
    expect(await outcomeOf(authorizer.admitRead(caller, signed(second)))).toBe('unauthenticated');
    expect(await authorizer.admitRead(caller, signed())).toEqual(['shop']);
  });

  it('expires, and only then is its nonce swept', async () => {
    const { call } = guarded();
    const start = Date.now();
    const old = signed();
    await call({ request: old });
    vi.setSystemTime(start + 290_000);
    await call({ request: signed() });
    await expect(call({ request: { ...old } })).rejects.toThrow(/used before/);
    vi.setSystemTime(start + 3_600_000);
    await expect(call({ request: { ...old } })).rejects.toThrow(/300 seconds/);
    await call({ request: signed() });
    await expect.poll(() => stores[0].db.selectFrom('request_nonces').select('id').execute()).toHaveLength(1);
  });
});

import { mkdtemp, readdir, rm, stat } from 'node:fs/promises';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import * as fc from 'fast-check';
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { pino } from 'pino';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { createAuthenticator } from '../../src/identity/authenticator.ts';
import { devIssuer, issueDevToken } from '../../src/identity/dev-issuer.ts';
import { clusterIssuer } from '../../src/identity/issuer.ts';
import { oidcIssuer } from '../../src/identity/oidc-issuer.ts';
import { nameOf } from '../../src/identity/subjects.ts';

const log = pino({ level: 'silent' });
const MINUTE = 60_000;
const REFUSED = { code: 'unauthenticated' };

async function makeKey(kid) {
  const { privateKey, publicKey } = await generateKeyPair('ES256');
  return { kid, privateKey, jwk: { ...(await exportJWK(publicKey)), kid } };
}
const [k1, k2] = [await makeKey('k1'), await makeKey('k2')];

async function bearer(iss, claims = {}, key = k1) {
  const payload = { iss, aud: 'skillgate', sub: 'alice', exp: Date.now() / 1000 + 7 * 86_400, ...claims };
  return `Bearer ${await new SignJWT(payload).setProtectedHeader({ alg: 'ES256', kid: key.kid }).sign(key.privateKey)}`;
}

async function startProvider(config = {}) {
  const state = { keys: [k1], fetches: 0, down: false, url: '', announced: undefined };
  const server = createServer((request, response) => {
    if (state.down) return response.writeHead(503).end();
    if (request.url !== '/keys') {
      return response.end(JSON.stringify({ issuer: state.announced ?? state.url, jwks_uri: `${state.url}/keys` }));
    }
    state.fetches++;
    response.end(JSON.stringify({ keys: state.keys.map(({ jwk }) => jwk) }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  state.url = `http://127.0.0.1:${server.address().port}`;
  const authenticator = createAuthenticator([oidcIssuer({ issuer: state.url, ...config })], log);
  const present = async (header) => authenticator.authenticate(header);
  const login = async (claims, key) => present(await bearer(state.url, claims, key));
  return Object.assign(state, { authenticator, present, login });
}

const advance = (ms) => vi.setSystemTime(Date.now() + ms);
afterEach(() => vi.useRealTimers());

describe('an OIDC token', () => {
  it('gives a subject and groups that are qualified by the issuer', async () => {
    const { login, url } = await startProvider({ groupsClaim: 'teams' });
    expect(await login({ teams: ['ops', 7], groups: ['ignored'], permissions: ['pay'] })).toEqual({
      id: `oidc:${url}#alice`,
      subjects: [nameOf({ issuer: url, subject: 'alice' }), nameOf({ issuer: url, group: 'ops' })],
    });
  });

  it('carries permissions and scope only from a trusted issuer', async () => {
    const { login } = await startProvider({ trustPermissions: true });
    expect((await login({ permissions: ['a'], scope: 'b c' })).permissions).toEqual(new Set(['a', 'b', 'c']));
  });

  it.each([
    [{ exp: undefined }, /"exp" claim is missing/],
    [{ exp: Date.now() / 1000 - 1 }, /expired/],
    [{ nbf: Date.now() / 1000 + 3600 }, /"nbf"/],
    [{ aud: 'other' }, /audience must be "skillgate"/],
    [{ sub: undefined }, /"sub"/],
    [{ sub: 7 }, /"sub"/],
    [{ sub: '' }, /"sub"/],
    [{ iss: 'another' }, /does not trust its issuer/],
  ])('is refused with %j', async (claims, reason) => {
    const { login } = await startProvider();
    await expect(login(claims)).rejects.toMatchObject({ ...REFUSED, message: expect.stringMatching(reason) });
  });

  it('is refused when unsigned, signed wrongly or malformed, and never quoted', async () => {
    const { present, url } = await startProvider();
    const claims = { iss: url, aud: 'skillgate', sub: 'private-name', exp: Date.now() / 1000 + 600 };
    const tokens = [
      new UnsecuredJWT(claims).encode(),
      await new SignJWT(claims)
        .setProtectedHeader({ alg: 'HS256', kid: 'k1' })
        .sign(Buffer.from(JSON.stringify(k1.jwk))),
      (await bearer(url, claims, { ...k2, kid: 'k1' })).slice(7),
      (await bearer(url, { ...claims, aud: 'other' })).slice(7),
      'opaque.access.token',
      'opaque-access-token',
    ];
    for (const token of tokens) {
      const problem = await present(`Bearer ${token}`).catch((error) => error);
      expect(problem).toMatchObject(REFUSED);
      for (const secret of [token, 'private-name']) expect(inspect(problem, { depth: 9 })).not.toContain(secret);
    }
    await expect(present(undefined)).rejects.toMatchObject(REFUSED);
  });

  it('is answered from memory, with the same object, until it expires', async () => {
    const { authenticator, present, url } = await startProvider();
    const header = await bearer(url, { exp: Date.now() / 1000 + 600 });
    const [caller, twin] = await Promise.all([present(header), present(header)]);
    expect(twin).toBe(caller);
    expect(authenticator.authenticate(Buffer.from(header).toString())).toBe(caller);
    advance(6 * MINUTE);
    expect(await present(header)).toBe(caller);
    advance(4 * MINUTE + 1);
    await expect(present(header)).rejects.toThrow(/expired/);
  });

  it('is not taken for a remembered token that ends the same way', async () => {
    const { present, url } = await startProvider();
    const [known, other] = [await bearer(url), await bearer(url, { sub: 'bob' })];
    await present(known);
    await expect(present(other.replace(/[^.]+$/, known.split('.')[2]))).rejects.toThrow(/signature/);
  });
});

describe("an issuer's keys", () => {
  it('are fetched once more when a new one appears', async () => {
    const provider = await startProvider();
    await provider.login();
    provider.keys = [k1, k2];
    await Promise.all(['a', 'b', 'c'].map((sub) => provider.login({ sub }, k2)));
    expect(provider.fetches).toBe(2);
  });

  it('are fetched once for each cooldown, however many unknown ids arrive', async () => {
    const provider = await startProvider();
    advance(0);
    await provider.login();
    for (let id = 0; id < 100; id++) {
      await expect(provider.login({}, { ...k2, kid: `unknown-${id}` })).rejects.toThrow(/does not publish/);
    }
    expect(provider.fetches).toBe(2);
    provider.keys = [k2];
    advance(10_000);
    await provider.login({}, k2);
    expect(provider.fetches).toBe(3);
  });

  it('outlive the issuer by a day, and come back with it', async () => {
    const provider = await startProvider();
    await provider.login();
    provider.down = true;
    advance(23 * 60 * MINUTE);
    await provider.login();
    advance(61 * MINUTE);
    await expect(provider.login()).rejects.toMatchObject({ ...REFUSED, retryable: true });
    provider.down = false;
    advance(1000);
    await provider.login();
  });

  it('are loaded, and retried, before the first caller comes', async () => {
    vi.useFakeTimers();
    const load = vi.fn().mockRejectedValue(new Error('down'));
    load
      .mockRejectedValueOnce(new Error('down'))
      .mockResolvedValueOnce({ issuer: 'cluster', jwks: { keys: [k1.jwk] } });
    const authenticator = createAuthenticator([clusterIssuer(load)], log);
    await vi.advanceTimersByTimeAsync(6 * MINUTE);
    const sub = 'system:serviceaccount:shop:agent';
    expect((await authenticator.authenticate(await bearer('cluster', { sub }))).id).toBe(sub);
  });

  it('stop vouching for a remembered token once they are withdrawn', async () => {
    const provider = await startProvider();
    const header = await bearer(provider.url);
    await provider.present(header);
    provider.keys = [k2];
    advance(10 * MINUTE);
    await expect(provider.present(header)).rejects.toThrow(/does not publish/);
  });

  it("are not taken from a discovery document with another issuer's name", async () => {
    const provider = await startProvider();
    provider.announced = 'another';
    await expect(provider.login()).rejects.toThrow(/cannot be loaded/);
  });

  it.each([
    [{ issuer: 'http://login.invalid' }, /https.*\n.*issuer/],
    [{ issuer: 'name', jwksUri: 'http://login.invalid/keys' }, /https.*\n.*jwksUri/],
    [{ issuer: 'https://login.invalid', trustPermission: true }, /trustPermission/],
  ])('cannot be configured as %j', (config, reason) => {
    expect(() => oidcIssuer(config)).toThrow(reason);
  });
});

describe('a ServiceAccount', () => {
  const sub = 'system:serviceaccount:shop:agent';

  it('comes only from the cluster, even if another issuer has its name', async () => {
    const { url } = await startProvider();
    const cluster = clusterIssuer(async () => ({ issuer: url, jwks: { keys: [k2.jwk] } }));
    const authenticator = createAuthenticator([cluster, oidcIssuer({ issuer: url })], log);
    const real = await authenticator.authenticate(await bearer(url, { sub, permissions: ['pay'] }, k2));
    expect(real).toEqual({ id: sub, subjects: [nameOf({ serviceAccount: { namespace: 'shop', name: 'agent' } })] });
    expect((await authenticator.authenticate(await bearer(url, { sub }))).subjects).toEqual([`oidc:${url}#${sub}`]);
    await expect(authenticator.authenticate(await bearer(url, {}, k2))).rejects.toMatchObject(REFUSED);
  });

  it('has a printable name that no other subject has', async () => {
    const text = fc.string({ unit: fc.constantFrom('a', ':', '#', '%', '23', ' ', '\n', '名', '😀'), maxLength: 3 });
    const subject = fc.oneof(
      fc.record({ issuer: text, subject: text }),
      fc.record({ issuer: text, group: text }),
      fc.record({ agent: text }),
      fc.record({ namespace: text }),
      fc.constant({ serviceAccount: { namespace: 'a', name: 'a' } }),
    );
    const subjects = await fc.sample(subject, { seed: 1, numRuns: 5000 });
    const names = new Set(subjects.map(nameOf));
    expect(names.size).toBe(new Set(subjects.map((value) => JSON.stringify(value))).size);
    expect([...names].join('')).toMatch(/^[!-~]+$/);
  });
});

describe('a dev token', () => {
  async function folder() {
    const path = await mkdtemp(join(tmpdir(), 'skillgate-'));
    onTestFinished(() => rm(path, { recursive: true }));
    return join(path, 'data');
  }

  it('is signed with one private key, however many are issued at the first start', async () => {
    const data = await folder();
    const tokens = await Promise.all(Array.from({ length: 10 }, () => issueDevToken(data, 'ada', ['pay'], 60)));
    const authenticator = createAuthenticator([devIssuer(data)], log);
    for (const token of tokens) {
      const caller = await authenticator.authenticate(`bearer ${token}`);
      expect(caller).toEqual({ id: 'agent:ada', subjects: ['agent:ada'], permissions: new Set(['pay']) });
    }
    expect(await readdir(data)).toEqual(['dev-issuer.key']);
    expect((await stat(join(data, 'dev-issuer.key'))).mode & 0o777).toBe(0o600);
  });

  it('is refused by another instance', async () => {
    const token = await issueDevToken(await folder(), 'ada', [], 60);
    const authenticator = createAuthenticator([devIssuer(await folder())], log);
    await expect(authenticator.authenticate(`Bearer ${token}`)).rejects.toThrow(/signature/);
  });
});

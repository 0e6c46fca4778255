import { afterAll, beforeAll, expect, test } from 'vitest';
import { grant, startDev } from '../support/dev.ts';
import { onBothStores } from '../support/postgres.ts';
import { archiveOf, packagedSkill, stranger } from './packages.ts';

const publishing = (agent, skills, namespace) =>
  grant(agent, { subjects: [{ agent }], skills, permissions: ['market:publish'] }, { namespace });

onBothStores('the market', ({ place }) => {
  let dev, replica, ann, bob;
  beforeAll(async () => {
    const { dataDir: data, databaseUrl } = await place();
    const env = databaseUrl ? { SKILLGATE_DATABASE_URL: databaseUrl } : {};
    const resources = [publishing('scoped', ['test:run:mine'], 'skillgate'), publishing('tenant', ['*'], 'default')];
    dev = await startDev({ data, env, resources });
    replica = databaseUrl ? await startDev({ data, env }) : dev;
    [ann, bob] = await Promise.all(['ann', 'bob'].map((agent) => dev.token(agent, ['market:publish'])));
  });
  afterAll(() => Promise.all([dev.stop(), replica.stop()]));

  const upload = (body, token = ann, via = dev) => via.send('/market/packages', { method: 'POST', body, token });
  const publish = (options, ...rest) => upload(archiveOf(options), ...rest);
  const get = async (path, options) => (await replica.send(`/market/packages${path}`, options)).body;
  const rate = (name, body, token) => dev.send(`/market/packages/${name}/rating`, { method: 'PUT', body, token });

  test("publishing needs the permission, from Skillgate's namespace, for every id", async () => {
    const [scoped, tenant] = await Promise.all([dev.token('scoped'), dev.token('tenant')]);
    expect((await publish({ name: 'mine' }, null)).status).toBe(401);
    expect((await publish({ name: 'mine' }, dev.tester)).status).toBe(403);
    expect((await publish({ name: 'mine' }, tenant)).status).toBe(403);
    const both = await publish(
      { name: 'mine', resources: ['mine', 'theirs'].map((name) => packagedSkill(name)) },
      scoped,
    );
    expect(both.body).toMatchObject({ status: 403, detail: expect.stringContaining('test:run:theirs:v1') });
    expect((await publish({ name: 'mine' }, scoped)).status).toBe(201);
    for (const path of ['', '/mine', '/mine/1.0.0/graph', '/mine/1.0.0/archive']) {
      expect(await get(path, { token: null })).toMatchObject({ status: 401 });
    }
  });

  test('a version never changes, and a name stays with its first publisher', async () => {
    expect((await publish({ name: 'fixed' })).status).toBe(201);
    expect((await publish({ name: 'fixed' })).status).toBe(200);
    for (const change of [{ description: 'Other.' }, { key: stranger }]) {
      expect((await publish({ name: 'fixed', ...change })).body).toMatchObject({
        status: 409,
        reason: 'VersionExists',
      });
    }
    const takeover = await publish({ name: 'fixed', version: '9.0.0' }, bob);
    expect(takeover.body).toMatchObject({ status: 403, reason: 'NameTaken' });
    expect(await get('/fixed')).toMatchObject({ owner: 'agent:ann', versions: [{ version: '1.0.0' }] });
  });

  test('of two publishers who race for a name, one gets every version and the other none', async () => {
    const attempts = [0, 1, 2, 3, 4, 5].map(async (minor) => {
      const [token, via] = minor % 2 ? [ann, dev] : [bob, replica];
      const [{ status }] = await Promise.all([
        publish({ name: 'raced', version: `1.${minor}.0` }, token, via),
        get(''),
      ]);
      return status;
    });
    expect((await Promise.all(attempts)).join()).toMatch(/^(201,403,?){3}$|^(403,201,?){3}$/);
    expect((await get('/raced')).versions).toHaveLength(3);
  });

  test('a bad archive is refused and claims no name', async () => {
    const cut = archiveOf({ name: 'broken' }).subarray(0, -5);
    expect((await upload(cut)).body).toMatchObject({ status: 400, reason: 'BadArchive' });
    expect((await upload(Buffer.alloc((16 << 20) + 1))).status).toBe(413);
    expect((await publish({ name: 'broken' }, bob)).status).toBe(201);
  });

  test('search ranks the newest stable releases, and pages', async () => {
    await publish({ name: 'parcels', version: '1.10.0', description: "Prices parcels; it's 100% \u0000 text." });
    await publish({ name: 'parcels', version: '1.9.0', description: 'Obsolete.' });
    await publish({ name: 'parcels', version: '2.0.0-rc.1', description: 'Obsolete.' });
    await publish({ name: 'post', resources: [packagedSkill('post', { description: 'Books a parcel.' })] });
    const first = await get('?q=parcel&limit=1');
    expect(first).toMatchObject({ total: 2, packages: [{ name: 'parcels', version: '1.10.0' }] });
    expect(first.packages[0].description).toBe("Prices parcels; it's 100% \u0000 text.");
    const second = await get(`?q=parcel&limit=1&cursor=${first.cursor}`);
    expect([second.packages[0].name, second.cursor]).toEqual(['post', undefined]);
    expect(await get('?q=obsolete')).toEqual({ total: 0, packages: [] });
  });

  test('each identity has one rating', async () => {
    await publish({ name: 'rated' });
    await Promise.all([1, 1, 1].map((stars) => rate('rated', JSON.stringify({ stars }), bob)));
    await rate('rated', '{"stars": 5}', dev.tester);
    expect((await rate('rated', '{"stars": 4}', await dev.token('bob'))).body).toEqual({ average: 4.5, count: 2 });
    for (const body of ['{"stars": 6}', '{"stars": 4.5}', '{']) expect((await rate('rated', body)).status).toBe(400);
    expect((await rate('absent', '{"stars": 5}')).status).toBe(404);
    expect(await get('/rated')).toMatchObject({ myRating: 5, rating: { average: 4.5, count: 2 } });
  });

  test('downloads give the published bytes, and each is counted', async () => {
    const archive = archiveOf({ name: 'popular' });
    await upload(archive);
    await publish({ name: 'popular', version: '1.1.0' });
    const download = async ({ url }) => {
      const headers = { authorization: `Bearer ${bob}` };
      const response = await fetch(`${url}/market/packages/popular/1.0.0/archive`, { headers });
      expect(Buffer.from(await response.arrayBuffer())).toEqual(archive);
    };
    await Promise.all([dev, replica, dev, replica, dev].map(download));
    expect(await get('/popular')).toMatchObject({ downloads: 5, versions: [{ downloads: 0 }, { downloads: 5 }] });
  });

  test('the graph shows what an install would take, or why it cannot', async () => {
    await publish({ name: 'top', dependencies: { leaf: '^1' } });
    expect(await get('/top/1.0.0/graph')).toMatchObject({
      edges: [{ to: null }],
      problem: expect.stringMatching(/^Missing/),
    });
    await publish({ name: 'leaf', version: '1.1.0', dependencies: { top: '*' } });
    expect((await get('/top/1.0.0/graph')).problem).toBe('DependencyCycle: top@1.0.0 -> leaf@1.1.0 -> top@1.0.0');
    await publish({ name: 'leaf', version: '1.2.0' });
    expect(await get('/top/1.0.0/graph')).toEqual({
      nodes: [
        { name: 'top', version: '1.0.0' },
        { name: 'leaf', version: '1.2.0' },
      ],
      edges: [{ from: 'top@1.0.0', name: 'leaf', range: '^1', to: 'leaf@1.2.0' }],
    });
    expect((await get('/leaf')).dependents).toEqual([{ name: 'top', version: '1.0.0', range: '^1' }]);
  });
});

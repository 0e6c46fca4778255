import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { API_VERSION, AUDIENCE, LABELS, OBJECTS } from '../../src/api/names.ts';
import { parseResource } from '../../src/api/parse.ts';
import type { KubeClient } from '../../src/kube/client.ts';
import { SERVICE_NAME_LABEL, TYPES } from '../../src/kube/objects.ts';
import { generateKeyFiles, Keyring, rotateKeyFiles } from '../../src/ledger/keyring.ts';
import { verifyReceipt } from '../../src/ledger/receipt.ts';
import { CONTROL_PATHS } from '../../src/registry/control.ts';
import { keyOf } from '../../src/registry/entry.ts';
import { revisionOf, settingsOf } from '../../src/registry/revision.ts';
import { encodeEntry, FORMAT_KEY, FORMAT_VERSION } from '../../src/registry/shards.ts';
import { adminClient, allow, createNamespace, eventually, plane, serviceAccount } from '../support/cluster.ts';
import { Daemon, freePorts } from '../support/daemon.ts';
import { FaultProxy, POD_ADDRESS } from '../support/fault-proxy.ts';

// One gateway process lives through these tests, in order, with no more rights than it is documented to need.

const CLI = join(import.meta.dirname, '../../src/cli/main.ts');
const firstKeys = generateKeyFiles();
const servers: Server[] = [];

let admin: KubeClient;
let proxy: FaultProxy;
let gateway: Daemon;
let home: string, team: string, url: string, internalUrl: string;
let agentToken: string, oidcToken: string, issuer: string;
let held: { promise: Promise<() => void>; resolve(answer: () => void): void } | undefined;

async function listen(handler: RequestListener) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  servers.push(server);
  await once(server, 'listening');
  return (server.address() as AddressInfo).port;
}

const startPod = (pod: string) =>
  listen(async (request, response) => {
    await text(request);
    const answer = () => void response.setHeader('content-type', 'application/json').end(JSON.stringify({ pod }));
    if (held) held.resolve(answer);
    else answer();
  });

async function startIssuer() {
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  const keys = [await exportJWK(publicKey)];
  issuer = `http://127.0.0.1:${await listen((_request, response) => response.end(JSON.stringify({ keys })))}`;
  oidcToken = await new SignJWT({ iss: issuer, sub: 'robot', aud: AUDIENCE })
    .setProtectedHeader({ alg: 'ES256' })
    .setExpirationTime('1h')
    .sign(privateKey);
}

function skill(name: string, fields = {}) {
  const spec = { id: `test:call:${name}:v1`, description: 'A test.', inputSchema: {}, outputSchema: {}, ...fields };
  const { resource } = parseResource({
    apiVersion: API_VERSION,
    kind: 'Skill',
    metadata: { namespace: team, name },
    spec: { ...spec, container: { image: 'example/test:1' } },
  }) as any;
  return {
    kind: 'Skill',
    namespace: team,
    name,
    settings: settingsOf(resource),
    serving: revisionOf(resource),
  } as const;
}

function grant() {
  const subjects = [{ serviceAccount: { namespace: team, name: 'agent' } }, { issuer, subject: 'robot' }];
  return { kind: 'SkillGrant', namespace: team, name: 'all', spec: { subjects, skills: ['*'], permissions: [] } };
}

const shard = () => ({
  ...TYPES.ConfigMap,
  metadata: { namespace: home, name: OBJECTS.registry, labels: { [LABELS.registry]: 'true' } },
});

function publish(entries: any[], overrides = {}) {
  const data = Object.fromEntries(entries.map((entry) => [keyOf(entry), encodeEntry(entry)]));
  return admin.apply({ ...shard(), data: { [FORMAT_KEY]: FORMAT_VERSION, ...data, ...overrides } });
}

function putSecret(name: string, values: Record<string, string>) {
  const data = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, btoa(value)]));
  return admin.apply({ ...TYPES.Secret, metadata: { namespace: home, name }, data });
}

function putSlice(name: string, port: number, conditions = {}) {
  const labels = { [LABELS.skill]: 'echo', [SERVICE_NAME_LABEL]: skill('echo').serving.name };
  return admin.apply({
    ...TYPES.EndpointSlice,
    metadata: { namespace: team, name, labels },
    addressType: 'IPv4',
    ports: [{ name: 'http', port }],
    endpoints: [{ addresses: [POD_ADDRESS], conditions }],
  });
}

async function call(name: string, token = agentToken) {
  const headers = { authorization: `Bearer ${token}` };
  const response = await fetch(`${url}/skills/test:call:${name}:v1/invoke`, { method: 'POST', headers, body: '{}' });
  return {
    status: response.status,
    body: (await response.json()) as any,
    receipt: response.headers.get('skill-receipt'),
  };
}

async function get(path: string) {
  const response = await fetch(url + path, { headers: { authorization: `Bearer ${agentToken}` } });
  return { status: response.status, body: (await response.json()) as any };
}

async function podsThatAnswer() {
  const pods = new Set();
  for (let round = 0; round < 6; round++) pods.add((await call('echo')).body.pod);
  return pods;
}

const listed = async () => (await get('/skills')).body.skills.map(({ id }) => id.split(':')[2]).sort();

beforeAll(async () => {
  [admin, proxy] = await Promise.all([adminClient(), FaultProxy.start(), startIssuer()]);
  [home, team] = [await createNamespace(admin, 'skillgate'), await createNamespace(admin, 'team')];
  agentToken = await (await serviceAccount(admin, team, 'agent')).token(AUDIENCE);
  const account = await serviceAccount(admin, home, 'gateway');
  const verbs = ['list', 'watch'];
  const resourceNames = [OBJECTS.internalSecret, OBJECTS.signingSecret];
  await allow(admin, account, [{ apiGroups: [''], resources: ['configmaps'], verbs }], home);
  await allow(admin, account, [{ apiGroups: [''], resources: ['secrets'], verbs, resourceNames }], home);
  await allow(admin, account, [{ apiGroups: ['discovery.k8s.io'], resources: ['endpointslices'], verbs }], team);

  const [port, internalPort] = await freePorts(2);
  [url, internalUrl] = [`http://127.0.0.1:${port}`, `http://127.0.0.1:${internalPort}`];
  const flags = {
    namespace: home,
    'watch-namespace': team,
    host: '127.0.0.1',
    port,
    'internal-port': internalPort,
    'metrics-port': 0,
    data: mkdtempSync(join(plane.directory, 'data-')),
    issuer: JSON.stringify({ issuer, jwksUri: `${issuer}/keys` }),
  };
  proxy.cutOff();
  gateway = new Daemon(
    process.execPath,
    [CLI, 'gateway', ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`)],
    // Kubernetes sets such a variable for a Service named skillgate.
    {
      KUBECONFIG: await account.kubeconfig(proxy.url),
      SKILLGATE_PORT: 'tcp://127.0.0.1:80',
      SKILLGATE_DATABASE_URL: '',
    },
  );
  await gateway.until(() => get('/healthz'));
});

afterAll(async () => {
  await gateway?.stop();
  for (const server of servers) server.close().closeAllConnections();
  await Promise.all([proxy.close(), admin.close()]);
});

test('is ready only once synced and able to sign, and lists nothing before there is a registry', async () => {
  expect((await get('/readyz')).status).toBe(503);
  proxy.heal();
  await eventually(() => gateway.output).toContain('Not ready until this Secret holds a signing key');
  expect((await get('/readyz')).status).toBe(503);
  await putSecret(OBJECTS.signingSecret, firstKeys);
  await eventually(async () => (await get('/readyz')).status).toBe(200);
  expect((await call('echo')).body.code).not.toBe('audit_unavailable');
  await eventually(() => get('/skills')).toMatchObject({ status: 200, body: { skills: [] } });
});

test('serves a published skill to those granted it, by ServiceAccount or OIDC token', async () => {
  await publish([skill('echo'), grant()]);
  await eventually(async () => (await call('echo')).body.code).toBe('skill_unavailable');
  await putSlice('a', await startPod('a'));
  await eventually(() => call('echo')).toMatchObject({ status: 200, body: { pod: 'a' } });
  expect((await call('echo', oidcToken)).status).toBe(200);

  const stranger = await serviceAccount(admin, team, 'stranger');
  expect((await call('echo', await stranger.token(AUDIENCE))).status).toBe(403);
  expect((await call('echo', await stranger.token())).status, "a token for the API server's audience").toBe(401);
});

test('balances over the pods of every slice that are ready and not terminating', async () => {
  const [b, c] = [await startPod('b'), await startPod('c')];
  await putSlice('b', b, { ready: true });
  await putSlice('c', c);
  await eventually(podsThatAnswer).toEqual(new Set(['a', 'b', 'c']));
  await putSlice('b', b, { ready: false });
  await putSlice('c', c, { ready: true, terminating: true });
  await eventually(podsThatAnswer).toEqual(new Set(['a']));
});

test('follows edits of the registry, and keeps the last good form of what is corrupt or deleted', async () => {
  await publish([skill('echo'), skill('other'), grant()]);
  await eventually(listed).toEqual(['echo', 'other']);
  await publish([skill('third'), grant()], { [keyOf(skill('echo'))]: '{"kind": "Sk' });
  await eventually(listed).toEqual(['echo', 'third']);
  expect((await call('other')).body.code).toBe('skill_not_found');

  await admin.delete(shard());
  await eventually(() => gateway.output).toContain('A registry shard was deleted');
  expect((await call('echo')).status).toBe(200);
  await publish([skill('echo'), grant()]);
  await eventually(listed).toEqual(['echo']);
});

test('takes up a new signing key, and ignores an unusable one', async () => {
  const [before, keys] = [await call('echo'), rotateKeyFiles(firstKeys)];
  const newJwks = { keys: [new Keyring(keys).signer!.jwk] };
  const signedAnew = async () => (await verifyReceipt((await call('echo')).receipt!, newJwks), true);
  await putSecret(OBJECTS.signingSecret, { ...firstKeys, ...keys });
  await eventually(() => signedAnew().catch(() => false)).toBe(true);
  await verifyReceipt(before.receipt!, (await get('/.well-known/jwks.json')).body);

  await putSecret(OBJECTS.signingSecret, { 'broken.pem': 'not a key' });
  await eventually(() => gateway.output).toContain('Ignoring unusable signing keys');
  expect(await signedAnew()).toBe(true);
});

test('opens its internal port to the current token only', async () => {
  const ask = async (token: string) => {
    const request = { method: 'POST', headers: { authorization: `Bearer ${token}` }, body: '{"entries": {}}' };
    return (await fetch(internalUrl + CONTROL_PATHS.loaded, request)).status;
  };
  expect(await ask('undefined')).toBe(401);
  await putSecret(OBJECTS.internalSecret, { token: 'first' });
  await eventually(() => ask('first')).toBe(200);
  await putSecret(OBJECTS.internalSecret, { token: 'second' });
  await eventually(() => ask('second')).toBe(200);
  expect(await ask('first')).toBe(401);
});

test('stays ready and serves while the API server is away, then catches up', async () => {
  const unseenToken = await (await serviceAccount(admin, team, 'agent')).token(AUDIENCE);
  const requestsBefore = proxy.requests.length;
  proxy.cutOff();
  await publish([skill('echo'), skill('later'), grant()]);
  await eventually(() => proxy.requests.length).toBeGreaterThan(requestsBefore + 8);
  expect((await get('/readyz')).status).toBe(200);
  expect((await call('echo', unseenToken)).status).toBe(200);
  expect(await listed()).toEqual(['echo']);
  proxy.heal();
  await eventually(listed).toEqual(['echo', 'later']);
});

test('answers the call in flight when told to stop, having only ever read from the cluster', async () => {
  held = Promise.withResolvers();
  const inFlight = call('echo');
  const answer = await held.promise;
  const exitCode = gateway.stop('SIGTERM');
  await eventually(() => gateway.output).toContain('Draining');
  answer();
  expect([(await inFlight).status, await exitCode]).toEqual([200, 0]);
  expect(new Set(proxy.requests.map(({ method }) => method))).toEqual(new Set(['GET']));
});

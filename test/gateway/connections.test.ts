import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer as createHttpsServer } from 'node:https';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, test } from 'vitest';
import { skill, startDev } from '../support/dev.ts';
import { startSkills } from '../support/skill-server.ts';

const folder = mkdtempSync(join(tmpdir(), 'skillgate-tls-'));
const [key, cert] = [join(folder, 'key.pem'), join(folder, 'cert.pem')];
const subject = ['-subj', '/CN=localhost', '-addext', 'subjectAltName=DNS:localhost'];
execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject], {
  stdio: 'pipe',
});

async function portOf(server) {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return server.address().port;
}

const secureCalls = [];
const securePort = await portOf(
  createHttpsServer({ key: readFileSync(key), cert: readFileSync(cert) }, (request, response) => {
    secureCalls.push(request.url);
    request.pipe(response);
  }),
);

/** Closes an idle socket after five seconds, and does not say that it will. */
const silentPort = await portOf(
  createServer((socket) => {
    socket.setTimeout(5000, () => socket.destroy()).on('error', () => {});
    socket.on('data', () => socket.write('HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\n{}'));
  }),
);

/** Picks a backend once for each connection, as a Service does. */
const backends = await Promise.all([0, 1, 2].map((n) => startSkills({ which: () => ({ n }) })));
const balancer = { size: 1, turn: 0 };
const balancerPort = await portOf(
  createServer((socket) => {
    const backend = connect(backends[balancer.turn++ % balancer.size].server.address().port, '127.0.0.1');
    socket
      .on('error', () => {})
      .pipe(backend.on('error', () => {}))
      .pipe(socket);
  }),
);

const skills = await startSkills({ slow: () => sleep(65_000, { done: true }) });
const at = (url) => ({ endpoint: { url } });
const dev = await startDev({
  env: { NODE_EXTRA_CA_CERTS: cert },
  resources: [
    skill('slow', { timeoutMs: 90_000, ...skills.endpoint('slow') }),
    skill('silent', { effects: 'write', ...at(`http://127.0.0.1:${silentPort}/`) }),
    skill('balanced', at(`http://127.0.0.1:${balancerPort}/which`)),
    skill('secure', at(`https://localhost:${securePort}/secure`)),
    skill('impostor', { effects: 'write', ...at(`https://127.0.0.1:${securePort}/impostor`) }),
  ],
});
afterAll(async () => {
  await Promise.all([dev.stop(), skills.close(), ...backends.map((backend) => backend.close())]);
  rmSync(folder, { recursive: true });
});

// These mostly wait, so they do it together.

test.concurrent('no built-in timeout cuts a call short of its own', { timeout: 100_000 }, async ({ expect }) => {
  expect((await dev.call('slow')).body).toEqual({ done: true });
});

test.concurrent('a socket is not reused as its server closes it', { timeout: 100_000 }, async ({ expect }) => {
  for (const gap of [0, 4900, 4990, 4995, 5000, 5005, 5010, 5100]) {
    await sleep(gap);
    expect((await dev.call('silent')).status).toBe(200);
  }
});

test.concurrent(
  'sequential calls reach new backends as connections are replaced',
  { timeout: 100_000 },
  async ({ expect }) => {
    const reached = new Set([(await dev.call('balanced')).body.n]);
    balancer.size = 3;
    while (reached.size < 3) reached.add((await sleep(200).then(() => dev.call('balanced'))).body.n);
    expect(reached).toEqual(new Set([0, 1, 2]));
  },
);

test.concurrent('TLS carries a large body both ways, and nothing goes to a host with the wrong certificate', async ({
  expect,
}) => {
  const input = { text: '汉字'.repeat(200_000) };
  expect((await dev.call('secure', input)).body).toEqual(input);
  expect((await dev.call('impostor')).body).toMatchObject({ code: 'skill_unavailable', executed: 'no' });
  expect(secureCalls).toEqual(['/secure']);
});

test.concurrent("the gateway keeps an idle connection longer than a load balancer's minute", async ({ expect }) => {
  const { headers } = await dev.send('/healthz');
  expect(Number(/timeout=(\d+)/.exec(headers.get('keep-alive'))[1])).toBeGreaterThan(60);
});

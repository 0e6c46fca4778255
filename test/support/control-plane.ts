import { execFile } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Agent, request } from 'undici';
import type { TestProject } from 'vitest/node';
import { Daemon, freePorts } from './daemon.ts';
import { writeKubeconfig, type ControlPlane } from './kubeconfig.ts';

declare module 'vitest' {
  interface ProvidedContext {
    controlPlane: ControlPlane;
  }
}

const CRDS = join(import.meta.dirname, '../../crds');

export default async function setup(project: TestProject) {
  const { plane, stop } = await startControlPlane();
  project.provide('controlPlane', plane);
  return stop;
}

/** A real control plane on loopback, from the programs on PATH, with Skillgate's CRDs. It runs no pods. */
export async function startControlPlane() {
  const directory = mkdtempSync(join(tmpdir(), 'skillgate-control-plane-'));
  const [apiPort, etcdPort, peerPort] = await freePorts(3);
  const etcdUrl = `http://127.0.0.1:${etcdPort}`;
  const plane: ControlPlane = {
    server: `https://127.0.0.1:${apiPort}`,
    directory,
    certFile: join(directory, 'apiserver.crt'),
    keyFile: join(directory, 'apiserver.key'),
    adminToken: randomUUID(),
  };
  const kubeconfig = writeKubeconfig(plane, { token: plane.adminToken });
  const kubectl = (...args: string[]) =>
    promisify(execFile)('kubectl', ['--kubeconfig', kubeconfig, '--cache-dir', directory, ...args]);

  const daemons: Daemon[] = [];
  const start = (command: string, flags: Record<string, unknown>) => {
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${String(value)}`);
    daemons.push(new Daemon(command, args));
    return daemons.at(-1)!;
  };
  const stop = async () => {
    await Promise.all(daemons.map((daemon) => daemon.stop()));
    rmSync(directory, { recursive: true, force: true });
  };

  try {
    await start('etcd', etcdFlags(directory, etcdUrl, `http://127.0.0.1:${peerPort}`)).until(async () =>
      (await request(`${etcdUrl}/health`)).body.dump(),
    );
    await start('kube-apiserver', apiServerFlags(plane, etcdUrl)).until(() => assertReady(plane));
    await kubectl('apply', '--server-side', '--validate=false', '--filename', CRDS);
    await kubectl('wait', '--for=condition=Established', '--timeout=60s', 'crd', '--all');
    // Last, since the garbage collector looks for new kinds only twice a minute.
    start('kube-controller-manager', {
      kubeconfig,
      controllers: 'garbagecollector,namespace,serviceaccount',
      'leader-elect': false,
      'secure-port': 0,
      'kube-api-qps': 200,
      'feature-gates': 'WatchListClient=false',
    });
  } catch (error) {
    await stop();
    throw error;
  }
  return { plane, daemons, stop };
}

function etcdFlags(directory: string, clientUrl: string, peerUrl: string) {
  return {
    'data-dir': join(directory, 'etcd'),
    'listen-client-urls': clientUrl,
    'advertise-client-urls': clientUrl,
    'listen-peer-urls': peerUrl,
    'initial-advertise-peer-urls': peerUrl,
    'initial-cluster': `default=${peerUrl}`,
    // The API server's caches wait for word of progress, which an older etcd gives only on a timer.
    'experimental-watch-progress-notify-interval': '1s',
  };
}

function apiServerFlags({ server, directory, adminToken }: ControlPlane, etcdUrl: string) {
  const [tokens, accountKey] = [join(directory, 'tokens.csv'), join(directory, 'service-account.key')];
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  writeFileSync(tokens, `${adminToken},admin,admin,system:masters\n`);
  writeFileSync(accountKey, privateKey.export({ type: 'pkcs8', format: 'pem' }));
  return {
    'etcd-servers': etcdUrl,
    'bind-address': '127.0.0.1',
    'advertise-address': '127.0.0.1',
    'endpoint-reconciler-type': 'none',
    'secure-port': new URL(server).port,
    'cert-dir': directory,
    'token-auth-file': tokens,
    'authorization-mode': 'RBAC',
    'enable-admission-plugins': 'OwnerReferencesPermissionEnforcement',
    'service-account-issuer': 'https://kubernetes.default.svc.cluster.local',
    'service-account-key-file': accountKey,
    'service-account-signing-key-file': accountKey,
    'service-cluster-ip-range': '10.96.0.0/16',
    // Streaming lists need etcd 3.4.31 or newer.
    'feature-gates': 'WatchList=false',
  };
}

async function assertReady({ server, certFile, adminToken }: ControlPlane) {
  const dispatcher = new Agent({ connect: { ca: readFileSync(certFile) } });
  const headers = { authorization: `Bearer ${adminToken}` };
  const { statusCode, body } = await request(`${server}/readyz`, { dispatcher, headers, reset: true });
  const text = await body.text();
  if (statusCode !== 200) throw new Error(text);
}

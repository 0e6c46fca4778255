import { execFile } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { AUDIENCE } from '../../src/api/names.ts';
import { Daemon, freePorts } from './daemon.ts';
import { writeKubeconfig, type ControlPlane } from './kubeconfig.ts';

const ROOT = join(import.meta.dirname, '../..');
const RBAC = ['controller', 'gateway'].map((component) => `--show-only=templates/${component}/rbac.yaml`);

const run = async (program: string, ...args: string[]) => (await promisify(execFile)(program, args)).stdout;

export interface InstallOptions {
  /** Skillgate's own namespace. It and the watched ones must exist. */
  home: string;
  watched: string[];
  /** Where each component finds the API server, if not directly. */
  servers?: { controller?: string; gateway?: string };
  controllerFlags?: string[];
  /** How many gateway replicas to run. Calls go to the first unless they name another. */
  replicas?: number;
  /** The command's main file, if not the one in `src`. */
  cli?: string;
}

/** The real controller and gateway as local processes, with the chart's RBAC and no other right. */
export async function install(plane: ControlPlane, options: InstallOptions) {
  const { home, watched, servers, controllerFlags = [], replicas = 1, cli = join(ROOT, 'src/cli/main.ts') } = options;
  const directory = mkdtempSync(join(plane.directory, 'install-'));
  const admin = writeKubeconfig(plane, { token: plane.adminToken });
  const kubectl = (...args: string[]) =>
    run('kubectl', `--kubeconfig=${admin}`, `--cache-dir=${plane.directory}`, ...args);
  const tokenOf = async (account: string, ...flags: string[]) =>
    (await kubectl('create', 'token', account, `--namespace=${home}`, ...flags)).trim();

  const values = [`--namespace=${home}`, `--set=watchNamespaces={${watched.join()}}`];
  const rbac = join(directory, 'rbac.yaml');
  writeFileSync(rbac, await run('helm', 'template', 'skillgate', join(ROOT, 'charts/skillgate'), ...values, ...RBAC));
  await kubectl('create', 'serviceaccount', 'agent', `--namespace=${home}`);
  await kubectl('create', '--validate=false', '-f', rbac);

  async function start(component: 'controller' | 'gateway', flags: string[]) {
    const token = await tokenOf(`skillgate-${component}`);
    const KUBECONFIG = writeKubeconfig({ ...plane, server: servers?.[component] ?? plane.server }, { token });
    const shared = [`--namespace=${home}`, '--host=127.0.0.1', ...watched.map((name) => `--watch-namespace=${name}`)];
    const args = [cli, component, ...shared, ...flags];
    const daemon = new Daemon(process.execPath, args, { KUBECONFIG, SKILLGATE_DATABASE_URL: '' });
    daemons.push(daemon);
    return daemon;
  }

  const ports = await freePorts(2 * replicas);
  const urls = ports.map((port) => `http://127.0.0.1:${port}`);
  const daemons: Daemon[] = [];

  async function startController() {
    const flags = [
      '--metrics-port=0',
      ...urls.slice(replicas).map((url) => `--gateway-url=${url}`),
      ...controllerFlags,
    ];
    const daemon = await start('controller', flags);
    const [, origin] = await daemon.logs(/"url":"([^"]+)"/);
    return Object.assign(daemon, { origin, metrics: async () => (await fetch(`${origin}/metrics`)).text() });
  }

  function startGateway(replica: number) {
    const listening = [`--port=${ports[replica]}`, `--internal-port=${ports[replicas + replica]}`, '--metrics-port=0'];
    return start('gateway', [...listening, `--data=${mkdtempSync(join(directory, 'gateway-'))}`]);
  }

  const [gateways, controller, token] = await Promise.all([
    Promise.all(Array.from({ length: replicas }, (_, replica) => startGateway(replica))),
    startController(),
    tokenOf('agent', `--audience=${AUDIENCE}`),
  ]);

  /** As the ServiceAccount `agent` of Skillgate's namespace. */
  async function request(path: string, body?: unknown, replica = 0) {
    const post = body === undefined ? {} : { method: 'POST', body: JSON.stringify(body) };
    const response = await fetch(urls[replica] + path, { ...post, headers: { authorization: `Bearer ${token}` } });
    return { status: response.status, body: (await response.json()) as any };
  }

  for (const [replica, gateway] of gateways.entries()) {
    await gateway.until(async () => {
      const { status } = await request('/readyz', undefined, replica);
      if (status !== 200) throw new Error(`The gateway is not ready. The controller said:\n${controller.output}`);
    });
  }

  return {
    gateway: gateways[0],
    gateways,
    controller,
    startGateway,
    startController,
    request,
    url: urls[0],
    token,
    /** A grant's `subjects` for the caller of `request`. */
    subjects: [{ serviceAccount: { namespace: home, name: 'agent' } }],
    stop: async () => {
      await Promise.all(daemons.map((daemon) => daemon.stop()));
    },
  };
}

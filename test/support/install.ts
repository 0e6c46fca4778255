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
  /** The command's main file, if not the one in `src`. */
  cli?: string;
}

/** The real controller and gateway as local processes, with the chart's RBAC and no other right. */
export async function install(plane: ControlPlane, options: InstallOptions) {
  const { home, watched, servers, controllerFlags = [], cli = join(ROOT, 'src/cli/main.ts') } = options;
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
    return new Daemon(process.execPath, args, { KUBECONFIG, SKILLGATE_DATABASE_URL: '' });
  }

  const [port, internalPort] = await freePorts(2);
  const url = `http://127.0.0.1:${port}`;
  const controllers: Daemon[] = [];

  async function startController() {
    const flags = ['--metrics-port=0', `--gateway-url=http://127.0.0.1:${internalPort}`, ...controllerFlags];
    const daemon = await start('controller', flags);
    controllers.push(daemon);
    const [, origin] = await daemon.logs(/"url":"([^"]+)"/);
    return Object.assign(daemon, { origin, metrics: async () => (await fetch(`${origin}/metrics`)).text() });
  }

  const [gateway, controller, token] = await Promise.all([
    start('gateway', [`--port=${port}`, `--internal-port=${internalPort}`, '--metrics-port=0', `--data=${directory}`]),
    startController(),
    tokenOf('agent', `--audience=${AUDIENCE}`),
  ]);

  /** As the ServiceAccount `agent` of Skillgate's namespace. */
  async function request(path: string, body?: unknown) {
    const post = body === undefined ? {} : { method: 'POST', body: JSON.stringify(body) };
    const response = await fetch(url + path, { ...post, headers: { authorization: `Bearer ${token}` } });
    return { status: response.status, body: (await response.json()) as any };
  }

  await gateway.until(async () => {
    const { status } = await request('/readyz');
    if (status !== 200) throw new Error(`The gateway is not ready. The controller said:\n${controller.output}`);
  });

  return {
    gateway,
    controller,
    startController,
    request,
    url,
    token,
    /** A grant's `subjects` for the caller of `request`. */
    subjects: [{ serviceAccount: { namespace: home, name: 'agent' } }],
    stop: async () => {
      await Promise.all([gateway, ...controllers].map((daemon) => daemon.stop()));
    },
  };
}

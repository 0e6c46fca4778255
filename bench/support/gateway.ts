import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { issueDevToken } from '../../src/identity/dev-issuer.ts';
import { freePorts, type Daemon } from '../../test/support/daemon.ts';
import { send } from './load.ts';
import { CORES, usageOf } from './machine.ts';
import { PERMISSION, type Door } from './quote.ts';
import { CLI, type Run } from './run.ts';

const TOKEN_SECONDS = 7200;

export interface Manifest {
  readonly kind: string;
  readonly metadata: { readonly name: string };
  readonly spec: object;
}

export interface Gateway extends Door {
  readonly server: Daemon;
  /** From the start of the process until `/readyz` says yes. */
  readonly startup: { readonly ms: number; readonly cpuMs: number };
  /** Saves a changed resource where the gateway will find it. */
  save(resource: Manifest): Promise<void>;
}

/** As an author keeps them: block YAML, a file each. */
export function writeManifests(folder: string, resources: readonly Manifest[]): void {
  for (const resource of resources) {
    const text = stringify(resource, { compat: 'yaml-1.1', aliasDuplicateObjects: false });
    writeFileSync(join(folder, `${resource.metadata.name}.yaml`), text);
  }
}

/** Runs a serving command with its defaults on the measured core, and waits until it is ready. */
export async function serve(run: Run, args: readonly string[], env: Record<string, string> = {}) {
  const [port] = await freePorts(1);
  const url = `http://127.0.0.1:${port}`;
  const began = performance.now();
  const server = run.start([process.execPath, CLI, ...args, `--port=${port}`], {
    core: CORES.measured,
    env: { SKILLGATE_DATABASE_URL: '', ...env },
  });
  await server.until(() => send({ url: `${url}/readyz` }));
  return { server, url, startup: { ms: performance.now() - began, cpuMs: usageOf(server).cpuMs } };
}

export async function startDev(run: Run, resources: readonly Manifest[], databaseUrl = ''): Promise<Gateway> {
  const root = run.folder();
  const [skills, data] = [join(root, 'skills'), join(root, 'data')];
  mkdirSync(skills);
  writeManifests(skills, resources);
  return {
    token: await issueDevToken(data, 'bench', [PERMISSION], TOKEN_SECONDS),
    ...(await serve(run, ['dev', skills, `--data=${data}`], { SKILLGATE_DATABASE_URL: databaseUrl })),
    save: async (resource) => writeManifests(skills, [resource]),
  };
}

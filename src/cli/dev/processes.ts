import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Backends } from '../../invoke/ports.ts';

export interface Launch {
  /** For `sh`, which runs it with $PORT and $HOST set. */
  readonly command: string;
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  log(line: string): void;
}

const HOST = '127.0.0.1';
const START_TIMEOUT_MS = 60_000;
const POLL_MS = 25;
const RESTART_PAUSE_MS = 1000;

/** Ends the command's whole process group when its input closes, which happens even if `dev` is killed outright. */
const TETHER = 'exec 3<&0 </dev/null; (read _ <&3; kill 0) >/dev/null 2>&1 & exec sh -c "$1" 3<&-';

async function freePort(): Promise<number> {
  const server = createServer().listen(0, HOST);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

async function isHealthy(origin: string): Promise<boolean> {
  const response = await fetch(`${origin}/healthz`, { signal: AbortSignal.timeout(1000) }).catch(() => undefined);
  await response?.body?.cancel();
  return response?.ok ?? false;
}

/** Runs the command until it ends or `signal` aborts, and calls `onReady` once it answers its health check. */
async function run(launch: Launch, signal: AbortSignal, onReady: (origin: string) => void): Promise<string> {
  const port = await freePort();
  const origin = `http://${HOST}:${port}`;
  const env = { ...launch.env, HOST, PORT: String(port) };
  const child = spawn('sh', ['-c', TETHER, 'sh', launch.command], { cwd: launch.cwd, env, detached: true });
  for (const stream of [child.stdout, child.stderr]) {
    createInterface(stream).on('line', (line) => {
      // The address was chosen here, and is of no use to an author.
      if (!line.endsWith(`"url":"${origin}","msg":"listening"}`)) launch.log(line);
    });
  }
  let ending: string | undefined;
  const ended = once(child, 'exit', { signal }).then(
    ([code, killedBy]) => (ending = `its process ended with ${killedBy ?? `status ${code}`}`),
    () => (ending = 'its process was stopped'),
  );
  try {
    for (const giveUpAt = Date.now() + START_TIMEOUT_MS; !(await isHealthy(origin)); await sleep(POLL_MS)) {
      if (ending) return ending;
      if (Date.now() > giveUpAt) return 'its process does not answer GET /healthz on $PORT';
    }
    onReady(origin);
    return await ended;
  } finally {
    child.stdin.destroy();
  }
}

/** Local processes in the place of pods. One that ends after a good start is started again. */
export class Processes implements Backends {
  readonly #origins = new Map<string, readonly string[]>();
  readonly #running = new Map<string, AbortController>();
  readonly #listeners = new Set<() => void>();

  originsOf(namespace: string, revision: string): readonly string[] {
    return this.#origins.get(`${namespace}/${revision}`) ?? [];
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Resolves when the process is ready, and rejects with the cause if it never gets there. */
  start(namespace: string, revision: string, launch: Launch): Promise<void> {
    const key = `${namespace}/${revision}`;
    const stopper = new AbortController();
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    this.stop(namespace, revision);
    this.#running.set(key, stopper);

    const supervise = async (): Promise<void> => {
      let started = false;
      while (!stopper.signal.aborted) {
        const ending = await run(launch, stopper.signal, (origin) => {
          started = true;
          this.#origins.set(key, [origin]);
          for (const listener of this.#listeners) listener();
          resolve();
        });
        if (!started) throw new Error(ending);
        if (stopper.signal.aborted) return;
        this.#origins.delete(key);
        launch.log(`${ending}; starting it again`);
        await sleep(RESTART_PAUSE_MS);
      }
    };
    supervise().catch(reject);
    return promise;
  }

  stop(namespace: string, revision: string): void {
    const key = `${namespace}/${revision}`;
    this.#running.get(key)?.abort();
    this.#running.delete(key);
    this.#origins.delete(key);
  }
}

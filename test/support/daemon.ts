import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const START_MS = 90_000;
const KEPT_OUTPUT = 64 * 1024;

/** A server process that a test owns. */
export class Daemon {
  output = '';
  readonly #command;
  readonly #child;
  readonly #closed;
  #ended = false;

  constructor(command: string, args: string[], env: Record<string, string> = {}) {
    this.#command = command;
    this.#child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'pipe'] });
    const keep = (text: unknown) => (this.output = (this.output + String(text)).slice(-KEPT_OUTPUT));
    this.#child.stdout.on('data', keep);
    this.#child.stderr.on('data', keep);
    this.#child.on('error', (error) => keep(`${error.message}: is ${command} on PATH?`));
    const kill = () => this.#child.kill('SIGKILL');
    process.once('exit', kill);
    this.#closed = new Promise<number | null>((resolve) => this.#child.once('close', resolve)).finally(() => {
      this.#ended = true;
      process.off('exit', kill);
    });
  }

  /** Waits until `probe` stops rejecting. Fails with the process's output if it ends first. */
  async until<T>(probe: () => Promise<T>) {
    const deadline = Date.now() + START_MS;
    for (;;) {
      try {
        return await probe();
      } catch (cause) {
        if (this.#ended || Date.now() > deadline) {
          throw new Error(`${this.#command} did not start:\n${this.output.slice(-4000)}`, { cause });
        }
        await sleep(100);
      }
    }
  }

  /** Waits for a match in the process's output. */
  logs(pattern: RegExp) {
    return this.until(async () => pattern.exec(this.output) ?? Promise.reject(new Error(`No line matches ${pattern}`)));
  }

  get pid() {
    return this.#child.pid;
  }

  /** Gives the exit code. */
  stop(signal: NodeJS.Signals = 'SIGKILL') {
    this.#child.kill(signal);
    return this.#closed;
  }
}

/** For programs that cannot take port 0 and say what they got. All are held at once, so they differ. */
export async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

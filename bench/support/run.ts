import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Daemon } from '../../test/support/daemon.ts';

/** The built command, as users install it. */
export const CLI = join(import.meta.dirname, '../../dist/cli/main.js');

const PATIENCE_MS = 600_000;

/** One run of a suite, or of a part of one. What it starts and writes goes when it ends. */
export class Run extends AsyncDisposableStack {
  readonly quick: boolean;

  constructor(quick: boolean) {
    super();
    this.quick = quick;
  }

  /** A part whose servers end before the next part begins. */
  part(): Run {
    return new Run(this.quick);
  }

  folder(): string {
    const path = mkdtempSync(join(tmpdir(), 'skillgate-bench-'));
    this.defer(() => rmSync(path, { recursive: true, force: true }));
    return path;
  }

  /** Starts a server, on one core if `core` is given. It is asked to stop, so that a profiler can write its file. */
  start(command: readonly string[], { core, env }: { core?: number; env?: Record<string, string> } = {}): Daemon {
    const [program, ...args] = core === undefined ? command : ['taskset', '--cpu-list', String(core), ...command];
    return this.adopt(new Daemon(program, args, env), async (daemon) => {
      await daemon.stop('SIGTERM');
    });
  }
}

export async function until(done: () => boolean | Promise<boolean>, intervalMs: number): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  while (!(await done())) {
    if (performance.now() > deadline) throw new Error(`gave up waiting for ${String(done)}`);
    await sleep(intervalMs);
  }
}

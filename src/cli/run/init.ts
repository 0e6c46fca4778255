import { existsSync } from 'node:fs';

const SHELL = '/bin/sh';
const INIT_SCRIPT = `"$@" & server=$!; trap 'kill $server; wait $server; exit $?' TERM INT; wait $server`;

/**
 * Orphans become children of PID 1, and Node reaps only the children that it spawned. A waiting shell reaps any.
 * So as PID 1 this process turns into a shell, which starts it again and passes on signals and the exit status.
 */
export function leavePidOneToShell(): void {
  if (process.pid !== 1) return;
  if (!existsSync(SHELL)) {
    throw new Error(
      `as PID 1, --exec needs ${SHELL} to reap orphans; add a shell or an init such as tini to the image`,
    );
  }
  const server = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  process.execve?.(SHELL, ['sh', '-c', INIT_SCRIPT, 'skillgate', ...server], process.env);
}

/**
 * V8 sizes its heap for batch work on a large machine. Nearly all that a gateway or controller allocates dies with
 * its call or pass, so these settings save much of its memory. docs/performance.md has the figures.
 */
const V8_FLAGS = [
  // Objects that live as long as a call look long-lived to V8, which would then allocate them straight into old space.
  '--no-allocation-site-pretenuring',
  '--max-semi-space-size=8',
  // So little survives a collection that waking helper threads costs more than it saves.
  '--no-parallel-scavenge',
  // With less, large bodies set off a full collection every few calls.
  '--initial-old-space-size=64',
  '--heap-growing-percent=30',
  '--no-maglev',
];

/** The heap is laid out before any script runs, so the process starts again in place. Flags given to `node` win. */
export function restartWithServerHeap(): void {
  const { execPath, execArgv, argv, env, platform } = process;
  if (platform === 'win32' || V8_FLAGS.every((flag) => execArgv.includes(flag))) return;
  // glibc would keep each compiler thread's freed memory in an arena of its own.
  process.execve?.(execPath, [execPath, ...V8_FLAGS, ...execArgv, ...argv.slice(1)], { MALLOC_ARENA_MAX: '1', ...env });
}

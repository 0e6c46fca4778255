import { readdirSync, readFileSync } from 'node:fs';

interface ProcessEntry {
  readonly pid: number;
  readonly parent: number;
  readonly session: number;
}

/**
 * Kills a session's leader and all that it started. Its process group is not enough:
 * `timeout` and job control make new groups, and Python's `start_new_session` a new session.
 */
export function killTree(leader: number): void {
  // Frozen, the group starts no more children and orphans none while they are looked for.
  send(-leader, 'SIGSTOP');
  const family = new Set([leader]);
  const processes = process.platform === 'linux' ? listProcesses() : [];
  const relatives = Map.groupBy(processes, ({ parent, session }) => (session === leader ? leader : parent));
  for (const member of family) for (const { pid } of relatives.get(member) ?? []) family.add(pid);
  for (const pid of family) {
    send(-pid, 'SIGKILL');
    if (pid !== leader) send(pid, 'SIGKILL');
  }
}

function listProcesses(): ProcessEntry[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
        // The fields that follow the program's name, which may itself hold spaces and brackets.
        const [_state, parent, _group, session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 4);
        return { pid: Number(pid), parent: Number(parent), session: Number(session) };
      } catch {
        return []; // It ended since the listing.
      }
    });
}

function send(target: number, signal: NodeJS.Signals): void {
  try {
    process.kill(target, signal);
  } catch {
    // It has ended already, or leads no group.
  }
}

import { formatFault, type LocatedFault } from '../../api/manifests.ts';
import { count } from '../../contract/wording.ts';
import { printable } from '../caller/terminal.ts';
import { loadWorkspace } from './workspace.ts';

/** Prints faults in the order of their files and lines, and makes the command fail if there are any. */
export function reportFaults(faults: readonly LocatedFault[]): boolean {
  const ordered = faults.toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
  for (const fault of ordered) console.error(printable(formatFault(fault)));
  if (faults.length > 0) process.exitCode = 1;
  return faults.length > 0;
}

export async function lint(paths: readonly string[]): Promise<void> {
  const { resources, faults, warnings } = await loadWorkspace(paths);
  if (resources.length + faults.length === 0)
    throw new Error(`no Skillgate resource or plain skill file is in ${paths.join(', ')}`);
  for (const warning of warnings)
    console.error(printable(formatFault({ ...warning, message: `warning: ${warning.message}` })));
  reportFaults(faults);
  console.log(
    `${count(resources.length, 'valid resource')}, ${count(faults.length, 'fault')}, ${count(warnings.length, 'warning')}`,
  );
}

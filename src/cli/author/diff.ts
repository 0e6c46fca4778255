import { compareVersions, familyOf, majorOf } from '../../api/id.ts';
import { type Json, type JsonObject } from '../../api/json.ts';
import { ANNOTATIONS } from '../../api/names.ts';
import { allowsBreaking, type Resource } from '../../api/resources.ts';
import { breakingChanges } from '../../contract/compatibility.ts';
import { keyOf } from '../../registry/entry.ts';
import { revisionOf } from '../../registry/revision.ts';
import { printable } from '../caller/terminal.ts';
import { changes } from './changes.ts';
import { reportFaults } from './lint.ts';
import { loadWorkspace } from './workspace.ts';

const nameOf = ({ kind, metadata }: Resource): string => keyOf({ kind, ...metadata });
const idOf = (resource: Resource): string => (resource.kind === 'SkillGrant' ? nameOf(resource) : resource.spec.id);
const titleOf = ({ kind, metadata }: Resource): string => `${kind} ${metadata.namespace}/${metadata.name}`;

/** Defaults are settled and schemas parsed, so that another spelling of the same spec is no change. */
function specOf(resource: Resource): Json {
  return { ...resource.spec, ...(resource.kind !== 'SkillGrant' && revisionOf(resource).contract) } as JsonObject;
}

function breaks(before: Resource, after: Resource): string[] {
  if (before.kind === 'SkillGrant' || after.kind === 'SkillGrant' || majorOf(before.spec.id) !== majorOf(after.spec.id))
    return [];
  return breakingChanges(revisionOf(before).contract, revisionOf(after).contract);
}

/** Finds what a resource succeeds: the same id, else the latest of its major version, its name or its family. */
function predecessorFinder(old: readonly Resource[]): (resource: Resource) => Resource | undefined {
  const ascending = old.toSorted((a, b) => compareVersions(idOf(a), idOf(b)));
  const keys: ((resource: Resource) => string)[] = [
    idOf,
    (resource) => majorOf(idOf(resource)),
    nameOf,
    (resource) => familyOf(idOf(resource)),
  ];
  const indexes = keys.map((key) => ({ key, index: new Map(ascending.map((resource) => [key(resource), resource])) }));
  return (resource) => indexes.map(({ key, index }) => index.get(key(resource))).find(Boolean);
}

function compare(before: Resource, after: Resource): string[] {
  const broken = breaks(before, after);
  const isAllowed = allowsBreaking(after);
  const lines = [
    ...changes(specOf(before), specOf(after), ['spec']),
    ...broken.map((reason) => `! breaking${isAllowed ? ', allowed' : ''}: ${reason}`),
  ];
  if (broken.length > 0 && !isAllowed) {
    lines.push(`Raise the major version, or set the annotation ${ANNOTATIONS.allowBreaking}: "true".`);
    process.exitCode = 1;
  }
  return lines.length > 0 ? [titleOf(after), ...lines.map((line) => `  ${line}`)] : [];
}

async function load(path: string): Promise<Resource[] | undefined> {
  const { resources, faults } = await loadWorkspace([path]);
  if (reportFaults(faults)) return undefined;
  if (resources.length === 0) throw new Error(`no Skillgate resource or plain skill file is in ${path}`);
  return resources.map(({ resource }) => resource);
}

export async function diff(oldPath: string, newPath: string): Promise<void> {
  const [old, current] = [await load(oldPath), await load(newPath)];
  if (!old || !current) return;
  const predecessorOf = predecessorFinder(old);
  const removed = new Set(old);
  const lines = current.flatMap((resource) => {
    const before = predecessorOf(resource);
    if (!before) return [`${titleOf(resource)} is new`];
    removed.delete(before);
    return compare(before, resource);
  });
  console.log(
    printable([...lines, ...[...removed].map((resource) => `${titleOf(resource)} is removed`)].join('\n')) ||
      'No changes.',
  );
}

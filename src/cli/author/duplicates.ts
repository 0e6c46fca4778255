import { familyOf, parseId } from '../../api/id.ts';
import type { Loaded } from '../../api/manifests.ts';
import type { Fault } from '../../api/resources.ts';
import { keyOf } from '../../registry/entry.ts';

interface Claim {
  readonly key: string;
  readonly path: Fault['path'];
  readonly reason: string;
  /** Why `holder`, which is at `place`, stands in the way, if it does. */
  objection(holder: Loaded, place: string): string | undefined;
}

function claimsOf({ resource }: Loaded): Claim[] {
  const { name, namespace } = resource.metadata;
  const named: Claim = {
    key: keyOf({ kind: resource.kind, name, namespace }),
    path: ['metadata', 'name'],
    reason: 'DuplicateName',
    objection: (_holder, place) =>
      `the ${resource.kind} ${namespace}/${name} is also at ${place}; rename or remove one`,
  };
  if (resource.kind === 'SkillGrant') return [named];
  const { id } = resource.spec;
  const conflict = { path: ['spec', 'id'], reason: 'IdConflict' };
  return [
    {
      ...conflict,
      key: JSON.stringify(parseId(id)),
      objection: (_holder, place) => `${id} is also at ${place}; change the id or remove one`,
    },
    named,
    {
      ...conflict,
      key: familyOf(id),
      objection: ({ resource: { metadata } }, place) =>
        metadata.namespace === namespace
          ? undefined
          : `${familyOf(id)} belongs to the namespace ${metadata.namespace}, by ${place}; use that namespace or another id`,
    },
  ];
}

/** Returns a check that gives each name, id and family to the first resource that asks for it. */
export function duplicateFinder(): (loaded: Loaded) => Fault[] {
  const holders = new Map<string, Loaded>();
  return (loaded) => {
    const claims = claimsOf(loaded);
    for (const claim of claims) {
      const { key, path, reason } = claim;
      const holder = holders.get(key);
      if (!holder) continue;
      const { file, line } = holder.locate({ path, reason, message: '' });
      const message = claim.objection(holder, `${file}:${line}`);
      if (message) return [{ path, reason, message }];
    }
    for (const { key } of claims) if (!holders.has(key)) holders.set(key, loaded);
    return [];
  };
}

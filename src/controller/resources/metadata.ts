import { hash } from 'node:crypto';
import { API_VERSION, LABELS } from '../../api/names.ts';
import type { Callable } from '../../api/resources.ts';
import type { Manifest } from '../objects.ts';

const MAX_LABEL_LENGTH = 63;
const HASH_LENGTH = 10;

export type Owner = Pick<Callable, 'kind' | 'metadata'>;

/** A resource's name may be four times as long as a label's value. */
function labelValueOf(name: string): string {
  if (name.length <= MAX_LABEL_LENGTH) return name;
  return `${name.slice(0, MAX_LABEL_LENGTH - HASH_LENGTH - 1)}-${hash('sha256', name).slice(0, HASH_LENGTH)}`;
}

/** Selects one revision's pods. A Deployment's selector is immutable, so no label of the author's belongs here. */
export function selectorOf(owner: Owner, revision: string): Record<string, string> {
  return { [LABELS.skill]: labelValueOf(owner.metadata.name), [LABELS.revision]: revision };
}

/** Every object of a revision has the revision's name. */
export function metadataOf(owner: Owner, revision: string): Manifest['metadata'] {
  const { name, namespace, uid = '' } = owner.metadata;
  return {
    name: revision,
    namespace,
    labels: { ...selectorOf(owner, revision), 'app.kubernetes.io/managed-by': 'skillgate' },
    // Without blockOwnerDeletion, which some clusters allow only to those who may set finalizers.
    ownerReferences: [{ apiVersion: API_VERSION, kind: owner.kind, name, uid, controller: true }],
  };
}

import { API_VERSION, LABELS } from '../../api/names.ts';
import { isKind } from '../../api/parse.ts';
import { keyOf } from '../../registry/entry.ts';
import type { Caches } from './caches.ts';
import { TOPICS, type Interests } from './interests.ts';
import { ownerOf, type Manifest, type Stored } from '../objects.ts';

export const keyOfStored = ({ kind, metadata }: Stored): string => keyOf({ kind, ...metadata });

function eitherVersion<T>(listener: (object: T) => void): (current: T | undefined, previous: T | undefined) => void {
  return (current, previous) => {
    for (const object of [current, previous]) if (object) listener(object);
  };
}

/** Turns each change in the cluster into passes over just the resources that it concerns. */
export function wireTriggers(
  { resources, children, pods }: Caches,
  interests: Interests,
  wake: (key: string) => void,
): void {
  const wakeOwner = (child: Manifest | undefined): void => {
    const owner = child && ownerOf(child);
    if (child && owner?.apiVersion === API_VERSION && isKind(owner.kind)) {
      wake(keyOf({ kind: owner.kind, namespace: child.metadata.namespace, name: owner.name }));
    }
  };
  for (const cache of Object.values(resources)) cache.subscribe(eitherVersion((stored) => wake(keyOfStored(stored))));
  for (const cache of Object.values(children)) cache.subscribe(eitherVersion<Manifest>(wakeOwner));
  children.Service.subscribe(
    eitherVersion(({ metadata }) => interests.changed(TOPICS.service(metadata.namespace, metadata.name))),
  );
  pods.subscribe(
    eitherVersion(({ metadata }) =>
      wakeOwner(children.Deployment.get(metadata.namespace, metadata.labels?.[LABELS.revision] ?? '')),
    ),
  );
}

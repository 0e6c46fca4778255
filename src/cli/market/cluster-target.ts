import { GROUP } from '../../api/names.ts';
import { KubeError } from '../../kube/error.ts';
import { pathOf, TYPES } from '../../kube/objects.ts';
import { addressOf, PACKAGE_LABEL, type Placed } from '../../market/installed.ts';
import { PACKAGE_KINDS } from '../../market/manifest.ts';
import type { Step } from '../../market/plan.ts';
import { openCluster } from '../cluster.ts';
import { allOrNothing, type Change } from './all-or-nothing.ts';
import type { Target } from './target.ts';

/** Not the controller's, so that `kubectl get --show-managed-fields` tells the two apart. */
const FIELD_MANAGER = 'skillgate-install';

/** One object's state before and after. It is absent on the side that has none. */
interface Transition {
  readonly object: Placed;
  readonly before: Placed | undefined;
  readonly after: Placed | undefined;
}

/** Keeps what the cluster's users added: labels and annotations of their own, and the number of replicas. */
function upgraded(resource: Placed, before: Placed | undefined): Placed {
  if (!before) return resource;
  const merged = (field: 'labels' | 'annotations'): Record<string, string> => {
    const theirs = Object.entries(before.metadata[field] ?? {}).filter(([key]) => !key.startsWith(`${GROUP}/`));
    return { ...Object.fromEntries(theirs), ...resource.metadata[field] };
  };
  const { replicas } = before.spec;
  return {
    ...resource,
    metadata: { ...resource.metadata, labels: merged('labels'), annotations: merged('annotations') },
    spec: { ...resource.spec, ...(replicas !== undefined && { replicas }) },
  };
}

/** Removals come last, since putting one back would not bring back its pods at once. */
function transitionsOf(steps: readonly Step[]): Transition[] {
  return [
    ...steps.flatMap(({ writes }) =>
      writes.map(({ resource, before }) => ({ object: resource, before, after: upgraded(resource, before) })),
    ),
    ...steps.flatMap(({ removals }) => removals.map((before) => ({ object: before, before, after: undefined }))),
  ];
}

/** Acts with the user's own credentials, so a package can do nothing that its installer could not. */
export async function clusterTarget(wanted: string | undefined): Promise<Target> {
  const { client, server, namespace } = await openCluster({ namespace: wanted });
  const lists = await Promise.all(PACKAGE_KINDS.map((kind) => client.list<Placed>(TYPES[kind], { namespace })));

  async function move({ object, before, after }: Transition, dryRun?: 'All'): Promise<unknown> {
    const path = pathOf(object, namespace, object.metadata.name);
    if (!after) return dryRun ? client.request({ method: 'DELETE', path, query: { dryRun } }) : client.delete(object);
    const query = { fieldManager: FIELD_MANAGER, fieldValidation: 'Strict', dryRun };
    const { apiVersion, kind, spec } = after;
    const { name, labels = {}, annotations = {} } = after.metadata;
    if (!before) {
      const body = { apiVersion, kind, metadata: { name, namespace, labels, annotations }, spec };
      return client.request({ method: 'POST', path: pathOf(object, namespace), query, body });
    }
    // A server-side apply would merge inside schemas, and turn a mapping that became empty into null.
    const fields = { '/metadata/labels': labels, '/metadata/annotations': annotations, '/spec': spec };
    const body = Object.entries(fields).map(([field, value]) => ({ op: 'add', path: field, value }));
    return client.request({ method: 'PATCH', path, query, contentType: 'application/json-patch+json', body });
  }

  const changeOf =
    ({ object, before, after }: Transition): Change =>
    async (onFailure) => {
      const remember = (): void => onFailure(addressOf(object), () => move({ object, before: after, after: before }));
      await move({ object, before, after }).then(remember, (error: unknown) => {
        // Only a refusal proves that the write was not made.
        if (!(error instanceof KubeError && error.status < 500)) remember();
        throw error;
      });
    };

  return {
    title: `the namespace ${namespace} of ${server}`,
    namespace,
    present: lists.flatMap(({ items }) => items),
    async rehearse(steps) {
      for (const transition of transitionsOf(steps)) await move(transition, 'All');
    },
    async apply(steps) {
      await allOrNothing(transitionsOf(steps).map(changeOf));
      return [
        `The controller now proves each skill: kubectl get skills,skillchains -n ${namespace} -l ${PACKAGE_LABEL}`,
      ];
    },
    close: () => client.close(),
  };
}

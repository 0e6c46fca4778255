import type { KubeClient } from '../../kube/client.ts';
import type { Caches } from '../cluster/caches.ts';
import { Children } from '../cluster/children.ts';
import type { Config } from '../config.ts';
import type { Deployment, Manifest, NetworkPolicy, Service, Stored } from '../objects.ts';
import { podHealthOf, type PodHealth } from './pod-health.ts';
import { workloadOf, type Snapshot } from '../resources/controller-revision.ts';
import { makeDeployment } from '../resources/deployment.ts';
import { makeNetworkPolicy } from '../resources/network-policy.ts';
import { makeService } from '../resources/service.ts';

/** The objects that run revisions' pods. A revision that needs no pods has none. */
export class Workloads {
  readonly #config: Config;
  readonly #pods: Caches['pods'];
  readonly #deployments: Children<Deployment>;
  readonly #services: Children<Service>;
  readonly #policies: Children<NetworkPolicy>;

  constructor(client: KubeClient, { children, pods }: Caches, config: Config) {
    this.#config = config;
    this.#pods = pods;
    this.#deployments = new Children(client, children.Deployment);
    this.#services = new Children(client, children.Service);
    this.#policies = new Children(client, children.NetworkPolicy);
  }

  healthOf(owner: Stored, { revision }: Snapshot): PodHealth | undefined {
    if (revision.target.type !== 'pods') return undefined;
    const deployment = this.#deployments.of(owner).find(({ metadata }) => metadata.name === revision.name);
    return podHealthOf(deployment, this.#pods.byIndex('revision', `${owner.metadata.namespace}/${revision.name}`));
  }

  /** The revisions that have any object left. */
  revisionsOf(owner: Stored): Set<string> {
    const objects = [this.#deployments, this.#services, this.#policies].flatMap((kind): Manifest[] => kind.of(owner));
    return new Set(objects.map(({ metadata }) => metadata.name));
  }

  /** The policy comes first and goes last, so that no pod runs unguarded for want of it. */
  async run(snapshot: Snapshot, replicas: number): Promise<void> {
    const workload = workloadOf(snapshot);
    if (!workload) return;
    await this.#policies.ensure(makeNetworkPolicy(workload, this.#config));
    await this.#services.ensure(makeService(workload));
    await this.#deployments.ensure(makeDeployment(workload, replicas, this.#config));
  }

  async remove(owner: Stored, revision: string): Promise<void> {
    await this.#deployments.remove(owner, revision);
    await this.#services.remove(owner, revision);
    await this.#policies.remove(owner, revision);
  }
}

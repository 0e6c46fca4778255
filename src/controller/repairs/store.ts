import type { RepairNotice } from '../../api/notices.ts';
import type { RepairStatus } from '../../api/repair.ts';
import { canonicalJson } from '../../contract/canonical.ts';
import type { KubeClient } from '../../kube/client.ts';
import { EventRecorder } from '../../kube/events.ts';
import type { ChildCache, Term } from '../cluster/caches.ts';
import { Children } from '../cluster/children.ts';
import { Echo } from '../cluster/echo.ts';
import type { Stored } from '../objects.ts';
import type { Snapshot } from '../resources/controller-revision.ts';
import { makeRepair, noticeOf, type SkillRepair } from './objects.ts';

/** Resources' SkillRepairs. Each change of state or cause is also an Event on the resource. */
export class RepairStore {
  readonly #client: KubeClient;
  readonly #objects: Children<SkillRepair>;
  readonly #echo: Echo;
  readonly #events: EventRecorder;

  constructor({ client, log }: Term, cache: ChildCache<SkillRepair>) {
    this.#client = client;
    this.#objects = new Children(client, cache);
    this.#echo = new Echo(cache);
    this.#events = new EventRecorder(client, log);
  }

  of(owner: Stored): SkillRepair[] {
    return this.#objects.of(owner);
  }

  /** For the owner's registry entry, newest first. */
  noticesOf(owner: Stored): RepairNotice[] | undefined {
    const notices = this.of(owner).flatMap((repair) => noticeOf(repair) ?? []);
    return notices.length > 0 ? notices.sort((a, b) => b.openedAt.localeCompare(a.openedAt)) : undefined;
  }

  create(snapshot: Snapshot): Promise<void> {
    return this.#objects.ensure(makeRepair(snapshot));
  }

  remove(owner: Stored, name: string): Promise<void> {
    return this.#objects.remove(owner, name);
  }

  async write(owner: Stored, repair: SkillRepair, status: RepairStatus): Promise<void> {
    const { apiVersion, kind, status: before } = repair;
    if (before && canonicalJson(before) === canonicalJson(status)) return;
    const { namespace, name, uid } = repair.metadata;
    const written = await this.#client.apply(
      { apiVersion, kind, metadata: { namespace, name, uid }, status },
      'status',
    );
    const { state, resolution, reason, diagnosis } = status;
    if (state === 'open' && (before?.state !== state || before.reason !== reason))
      this.#events.record(owner, 'Warning', 'RepairOpen', `${diagnosis} See: skillgate repair show ${name}`);
    else if (before?.state !== state)
      this.#events.record(owner, 'Normal', `Repair${resolution ?? 'Decided'}`, `SkillRepair ${name} is ${state}.`);
    await this.#echo.of(written);
  }
}

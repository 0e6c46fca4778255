import { setTimeout as sleep } from 'node:timers/promises';
import type { Loaded } from '../../api/manifests.ts';
import { paced } from '../../api/paced.ts';
import { messageOf } from '../../api/problem.ts';
import type { Callable, Resource } from '../../api/resources.ts';
import { canonicalJson } from '../../contract/canonical.ts';
import type { Control } from '../../invoke/control.ts';
import { keyOf, type Revision, type SkillEntry } from '../../registry/entry.ts';
import { isPrerequisite, referencesOf } from '../../registry/references.ts';
import type { Registry } from '../../registry/registry.ts';
import { revisionOf, settingsOf } from '../../registry/revision.ts';
import type { Workspace } from '../author/workspace.ts';
import type { Processes } from './processes.ts';
import type { Workloads } from './workloads.ts';

/** What became of one skill. */
export interface Result {
  readonly file: string;
  readonly id: string;
  readonly state: 'serving' | 'failed' | 'waiting';
  readonly message: string;
}

type OnProgress = (done: number) => void;

interface Change {
  readonly key: string;
  readonly file: string;
  readonly resource: Callable;
  readonly revision: Revision;
}

/** What an entry was last made from. An unchanged file gives the same `resource` again. */
interface Source {
  readonly file: string;
  readonly resource: Resource;
  readonly salt: string;
  readonly revision?: Revision;
}

export interface PublisherParts {
  readonly registry: Registry;
  readonly control: Control;
  readonly processes: Processes;
  readonly workloads: Workloads;
}

function keyOfLoaded({ resource }: Loaded): string {
  return keyOf({ kind: resource.kind, ...resource.metadata });
}

/** The controller's gate for a folder: a revision takes calls once its examples pass, and until then the last one does. */
export class Publisher {
  readonly #parts: PublisherParts;
  readonly #sources = new Map<string, Source>();

  constructor(parts: PublisherParts) {
    this.#parts = parts;
  }

  /** Brings the registry in line with the files, and reports on each skill that was not serving as written. */
  async sync({ resources, faults, secrets }: Workspace, onProgress?: OnProgress): Promise<Result[]> {
    this.#parts.workloads.secrets = secrets;
    const runnable = resources.filter(({ lacksWorkload }) => !lacksWorkload);
    this.#removeAllBut(new Set(runnable.map(keyOfLoaded)), new Set(faults.map(({ file }) => file)));

    const changes: Change[] = [];
    await paced(runnable, (loaded) => {
      const change = this.#update(loaded);
      if (change) changes.push(change);
    });
    return this.#roll(changes, onProgress);
  }

  /** Publishes what needs no proof. Gives the change to be proven, if the resource's revision is not the serving one. */
  #update(loaded: Loaded): Change | undefined {
    const { registry, workloads } = this.#parts;
    const { resource, file } = loaded;
    const key = keyOfLoaded(loaded);
    const salt = resource.kind === 'Skill' ? workloads.fingerprint(resource, file) : '';
    const last = this.#sources.get(key);
    const isSame = last?.resource === resource && last.salt === salt;
    if (resource.kind === 'SkillGrant') {
      const { name, namespace } = resource.metadata;
      if (!isSame) registry.put({ kind: resource.kind, namespace, name, spec: resource.spec });
      this.#sources.set(key, { resource, file, salt });
      return undefined;
    }
    const revision = (isSame && last.revision) || revisionOf(resource, salt);
    this.#sources.set(key, { resource, file, salt, revision });
    const serving = this.#servingOf(key);
    if (serving?.name !== revision.name) return { key, file, resource, revision };
    if (!isSame) this.#publish({ key, file, resource, revision }, { serving });
    return undefined;
  }

  /** A skill whose file has turned bad keeps serving, as in a cluster. A grant does not. */
  #removeAllBut(keys: ReadonlySet<string>, badFiles: ReadonlySet<string>): void {
    for (const [key, { file }] of this.#sources) {
      const entry = this.#parts.registry.get(key);
      if (keys.has(key) || (badFiles.has(file) && entry?.kind !== 'SkillGrant')) continue;
      this.#sources.delete(key);
      this.#parts.registry.remove(key);
      if (entry && entry.kind !== 'SkillGrant') this.#retire(entry.namespace, key, entry.serving);
    }
  }

  /** All processes start at once. Examples run in rounds, callees before the skills that call them. */
  async #roll(changes: readonly Change[], onProgress?: OnProgress): Promise<Result[]> {
    const pending = new Map(changes.map((change) => [change.key, { change, obstacle: this.#launch(change) }]));
    const isPending = (reference: string, { key, resource }: Change): boolean => {
      const callee = this.#parts.registry.resolve(reference, resource.metadata.namespace);
      return callee !== undefined && keyOf(callee) !== key && pending.has(keyOf(callee));
    };
    const results: Result[] = [];
    let done = 0;
    while (pending.size > 0) {
      const all = [...pending.values()];
      const free = all.filter(
        ({ change }) => !referencesOf(change.resource).some(({ reference }) => isPending(reference, change)),
      );
      const round = free.length > 0 ? free : all;
      for (const { change } of round) pending.delete(change.key);
      const proofs = round.map(async ({ change, obstacle }) => {
        const result = await this.#prove(change, await obstacle);
        onProgress?.(++done);
        return result;
      });
      results.push(...(await Promise.all(proofs)));
    }
    return results;
  }

  /** Publishes the candidate and starts its process. Resolves to what stood in the way, if anything did. */
  async #launch(change: Change): Promise<string | undefined> {
    const { key, file, resource, revision } = change;
    const { workloads, processes } = this.#parts;
    const obstacle = resource.kind === 'Skill' ? workloads.obstacle(resource) : undefined;
    if (obstacle) return obstacle;
    this.#publish(change, { serving: this.#servingOf(key), candidate: revision });
    const launch = resource.kind === 'Skill' ? workloads.launchOf(resource, file, revision.name) : undefined;
    return (
      launch && processes.start(resource.metadata.namespace, revision.name, launch).then(() => undefined, messageOf)
    );
  }

  async #prove(change: Change, obstacle: string | undefined): Promise<Result> {
    const { key, file, resource, revision } = change;
    const { registry, control, processes } = this.#parts;
    const { namespace } = resource.metadata;
    const about = { file, id: resource.spec.id };
    const before = this.#servingOf(key);
    const needed = before ? [] : referencesOf(resource).filter(isPrerequisite);
    const missing = needed.find(({ reference }) => !registry.resolve(reference, namespace)?.serving)?.reference;
    const why = obstacle ?? (missing && `it depends on ${missing}, which is not served`);
    const { verdict, message } = why
      ? { verdict: 'failed', message: why }
      : await control.prove({ key, revision: revision.name });

    if (verdict !== 'proven') {
      processes.stop(namespace, revision.name);
      return { ...about, state: verdict === 'failed' ? 'failed' : 'waiting', message };
    }
    this.#publish(change, { serving: revision });
    this.#retire(namespace, key, before);
    return { ...about, state: 'serving', message };
  }

  #publish({ key, resource }: Change, revisions: Pick<SkillEntry, 'serving' | 'candidate'>): void {
    const { name, namespace } = resource.metadata;
    const entry = { kind: resource.kind, namespace, name, settings: settingsOf(resource), ...revisions };
    const text = canonicalJson([entry.settings, revisions.serving?.name, revisions.candidate?.name ?? null]);
    if (this.#parts.registry.digestOf(key) !== text) this.#parts.registry.put(entry, text);
  }

  /** Lets a revision finish its calls, then ends its process, unless the file has gone back to it meanwhile. */
  #retire(namespace: string, key: string, revision: Revision | undefined): void {
    if (revision?.target.type !== 'pods') return;
    void sleep(revision.contract.timeoutMs, undefined, { ref: false }).then(() => {
      const { serving, candidate } = (this.#parts.registry.get(key) as SkillEntry | undefined) ?? {};
      if (![serving?.name, candidate?.name].includes(revision.name))
        this.#parts.processes.stop(namespace, revision.name);
    });
  }

  #servingOf(key: string): Revision | undefined {
    return (this.#parts.registry.get(key) as SkillEntry | undefined)?.serving;
  }
}

import type { Children } from '../cluster/children.ts';
import type { ControllerRevision, Stored } from '../objects.ts';
import {
  makeControllerRevision,
  readControllerRevision,
  type Outcome,
  type RevisionRecord,
} from '../resources/controller-revision.ts';

const KEPT = 5;

export interface Promoted extends RevisionRecord {
  readonly outcome: Extract<Outcome, { phase: 'promoted' }>;
}

export function isPromoted(record: RevisionRecord): record is Promoted {
  return record.outcome?.phase === 'promoted';
}

/** Resources' revisions, as ControllerRevisions. The newest that was promoted is the one that serves. */
export class History {
  readonly #objects: Children<ControllerRevision>;
  readonly #records = new WeakMap<ControllerRevision, RevisionRecord | undefined>();

  constructor(objects: Children<ControllerRevision>) {
    this.#objects = objects;
  }

  /** Newest first. */
  of(owner: Stored): RevisionRecord[] {
    return this.#objects
      .of(owner)
      .flatMap((object) => this.#read(object) ?? [])
      .filter(({ resource }) => resource.kind === owner.kind && resource.metadata.name === owner.metadata.name)
      .sort((a, b) => b.number - a.number);
  }

  save(record: RevisionRecord): Promise<void> {
    return this.#objects.ensure(makeControllerRevision(record));
  }

  /** Deletes the oldest beyond five, but none that is in use. */
  async prune(owner: Stored, inUse: ReadonlySet<string>): Promise<void> {
    const all = this.#objects.of(owner);
    const spare = all.filter(({ metadata }) => !inUse.has(metadata.name)).sort((a, b) => a.revision - b.revision);
    for (const object of spare.slice(0, Math.max(0, all.length - KEPT)))
      await this.#objects.remove(owner, object.metadata.name);
  }

  #read(object: ControllerRevision): RevisionRecord | undefined {
    if (!this.#records.has(object)) this.#records.set(object, readControllerRevision(object));
    return this.#records.get(object);
  }
}

import { amend, type Draft, sizeOf, withoutPayloads } from './draft.ts';

const MIB = 2 ** 20;
/** A flood of refusals must leave room for the calls that ran. */
const ROOM_FOR_REFUSALS = 4 * MIB;
const ROOM_FOR_PAYLOADS = 32 * MIB;
const ROOM = 48 * MIB;

/** The records that wait in memory for the store to come back. */
export class Backlog {
  readonly #entries: (readonly Draft[])[] = [];
  #bytes = 0;

  get length(): number {
    return this.#entries.length;
  }

  /** Keeps a call, whose caller was told `audit_unavailable`, with its descendants. Returns false if there is no room. */
  keepCall([call, ...descendants]: readonly Draft[], ran: boolean): boolean {
    if (!call || this.#bytes >= (ran ? ROOM : ROOM_FOR_REFUSALS)) return false;
    const refused = amend(call, ({ outcome }) => ({
      outcome: 'audit_unavailable',
      undelivered: outcome === 'audit_unavailable' ? undefined : outcome,
    }));
    const drafts = [refused, ...descendants];
    const fits = this.#bytes + sizeOf(drafts) <= (ran ? ROOM_FOR_PAYLOADS : ROOM_FOR_REFUSALS);
    this.keep(fits ? drafts : drafts.map(withoutPayloads));
    return true;
  }

  keep(drafts: readonly Draft[]): void {
    this.#entries.push(drafts);
    this.#bytes += sizeOf(drafts);
  }

  drain(): (readonly Draft[])[] {
    this.#bytes = 0;
    return this.#entries.splice(0);
  }
}

import { familyOf } from '../api/id.ts';
import type { IndexRow } from '../store/tables.ts';
import { blockOf } from './ids.ts';
import { digestOf } from './merkle.ts';
import type { Claims } from './receipt.ts';

const LONGEST_TEXT = 200;
const INDEXABLE = /^[ -~]{0,256}$/;

/** The claims by which a record is found. */
export type Terms = Pick<
  Claims,
  'id' | 'parent' | 'abandoned' | 'namespace' | 'skill' | 'agent' | 'outcome' | 'session' | 'trace'
>;

/** Shortens text that a caller chose, so that a receipt fits a header. Different texts stay different. */
export function clip(text: string | undefined): string | undefined {
  return text === undefined || text.length <= LONGEST_TEXT ? text : `${text.slice(0, 64)}...${digestOf(text)}`;
}

/** PostgreSQL refuses a NUL or a long key, and one such row would fail its whole group. */
export function indexable(text: string | undefined): string | null {
  if (text === undefined) return null;
  return INDEXABLE.test(text) ? text : digestOf(text);
}

/** One row for each distinct set of terms: for a busy skill, a row or two stand for the whole group. */
export function indexRows(groupId: number, records: readonly (Terms | undefined)[]): IndexRow[] {
  const rows = new Map<string, IndexRow>();
  let previous: Terms | undefined;
  for (const [place, terms] of records.entries()) {
    if (!terms || (previous && alike(previous, terms))) continue;
    previous = terms;
    const row = {
      block: blockOf(terms.id),
      namespace: terms.namespace ?? null,
      family: terms.skill === undefined ? null : familyOf(terms.skill),
      skill: terms.skill ?? null,
      agent: indexable(terms.agent),
      failure: terms.outcome === 'ok' ? null : terms.outcome,
      session: indexable(terms.session),
      trace: indexable(terms.trace),
      parent: (terms.abandoned && terms.parent) ?? null,
      group_id: groupId,
      place: 0,
    };
    const key = JSON.stringify(row);
    row.place = place;
    if (!rows.has(key)) rows.set(key, row);
  }
  return [...rows.values()];
}

function alike(a: Terms, b: Terms): boolean {
  return (
    a.skill === b.skill &&
    a.agent === b.agent &&
    a.outcome === b.outcome &&
    a.session === b.session &&
    a.trace === b.trace &&
    a.namespace === b.namespace &&
    !a.abandoned &&
    !b.abandoned &&
    blockOf(a.id) === blockOf(b.id)
  );
}

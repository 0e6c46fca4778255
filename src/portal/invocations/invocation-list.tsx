import type { VNode } from 'preact';
import { OUTCOMES } from '../../api/outcome.ts';
import type { Claims } from '../../ledger/receipt.ts';
import { duration, time } from '../format.ts';
import { usePages } from '../loading.ts';
import { Outcome } from '../parts/badges.tsx';
import { Page, Table } from '../parts/layout.tsx';
import { Empty, PagedList } from '../parts/states.tsx';
import { address, link, type Query, refine } from '../route.ts';
import { nameOf } from './invocation.ts';

const TEXTS = { skill: 'Skill', agent: 'Agent', session: 'Session', trace: 'Trace' };
const TIMES = { since: 'From', until: 'Until' };

interface Props {
  /** Where the list is shown. Its filters go into that address. */
  readonly path: readonly string[];
  readonly query: Query;
  readonly skill?: string;
}

export function InvocationsPage({ query }: { query: Query }): VNode {
  return (
    <Page title="Invocations" lead="The signed record of each call: your own, and those that you may audit.">
      <InvocationList path={['invocations']} query={query} />
    </Page>
  );
}

export function InvocationList({ path, query, skill }: Props): VNode {
  const pages = usePages<Claims>(['invocations'], 'invocations', {
    ...query,
    skill: skill ?? query.skill,
    limit: '50',
  });
  const empty =
    Object.keys(query).length > 0 ? (
      <Empty title="No invocation matches">Filters match whole values. Try fewer of them.</Empty>
    ) : (
      <Empty title="No invocations yet">You see your own calls, and others’ with the permission audit:read.</Empty>
    );
  return (
    <>
      <Filters key={address(path, query)} path={path} query={query} skill={skill} onSame={pages.reload} />
      <PagedList pages={pages} empty={empty}>
        {(calls) => (
          <div class="card flush records">
            <Table columns={['Time', 'Skill', 'Outcome', 'Agent', 'Via', 'Duration']} numeric={['Duration']}>
              {calls.map((call) => (
                <tr key={call.id}>
                  <td>
                    <a href={link(['invocations', call.id])}>{time(call.startedAt)}</a>
                  </td>
                  <td class="mono">{nameOf(call)}</td>
                  <td>
                    <Outcome outcome={call.outcome} />
                  </td>
                  <td>{call.agent ?? '–'}</td>
                  <td class="muted">{call.via}</td>
                  <td class="number">{duration(call.durationMs)}</td>
                </tr>
              ))}
            </Table>
          </div>
        )}
      </PagedList>
    </>
  );
}

/** The address holds UTC, so that a link means the same everywhere; the field shows the reader's own time. */
function localTime(utc: string | undefined): string {
  const date = new Date(utc ?? NaN);
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return Number.isNaN(shifted.getTime()) ? '' : shifted.toISOString().slice(0, 16);
}

/** Unlike `selected`, this does not undo the reader's choice whenever the list renders again. */
function preselect(option: HTMLOptionElement | null): void {
  if (option) option.defaultSelected = true;
}

function Filters({ path, query, skill, onSame }: Props & { onSame: () => void }): VNode {
  function apply(form: HTMLFormElement): void {
    const values = [...new FormData(form)] as [string, string][];
    const chosen = Object.fromEntries(
      values.map(([name, value]) => [name, value && name in TIMES ? new Date(value).toISOString() : value.trim()]),
    );
    if (address(path, chosen) === address(path, query)) onSame();
    else refine(path, chosen);
  }
  return (
    <form
      class="filters"
      aria-label="Filters"
      onSubmit={(event) => {
        event.preventDefault();
        apply(event.currentTarget);
      }}
    >
      <label>
        Outcome
        <select name="outcome">
          <option value="">Any</option>
          {OUTCOMES.map((outcome) => (
            <option key={outcome} ref={outcome === query.outcome ? preselect : undefined}>
              {outcome}
            </option>
          ))}
        </select>
      </label>
      {Object.entries(TEXTS)
        .filter(([name]) => !skill || name !== 'skill')
        .map(([name, label]) => (
          <label key={name}>
            {label}
            <input name={name} defaultValue={query[name]} />
          </label>
        ))}
      {Object.entries(TIMES).map(([name, label]) => (
        <label key={name} class="wide">
          {label}
          <input name={name} type="datetime-local" defaultValue={localTime(query[name])} />
        </label>
      ))}
      <button>Apply</button>
    </form>
  );
}

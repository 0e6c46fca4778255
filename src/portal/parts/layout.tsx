import { type ComponentChildren, Fragment, type VNode } from 'preact';
import { useEffect } from 'preact/hooks';

interface Titled {
  readonly title: string;
  /** Shown beside the title. */
  readonly aside?: ComponentChildren;
  readonly children?: ComponentChildren;
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Skillgate`;
  }, [title]);
}

export function Page({ title, aside, lead, children }: Titled & { lead?: ComponentChildren }): VNode {
  useTitle(title);
  return (
    <div class="stack">
      <header class="page-head">
        <div class="row">
          <h1>{title}</h1>
          {aside}
        </div>
        {lead && <div class="lead">{lead}</div>}
      </header>
      {children}
    </div>
  );
}

export function Card({ title, aside, children }: Titled): VNode {
  return (
    <section class="card" aria-label={title}>
      <header class="row spread">
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** Labelled values. Those that are absent are left out. */
export function Facts({ of }: { of: Readonly<Record<string, ComponentChildren>> }): VNode {
  const known = Object.entries(of).filter(([, value]) => value !== undefined && value !== '' && value !== false);
  return (
    <dl class="facts">
      {known.map(([label, value]) => (
        <Fragment key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

export function Tile({ label, value, note }: { label: string; value: string; note?: string }): VNode {
  return (
    <div class="card tile" role="group" aria-label={label}>
      <span class="muted">{label}</span>
      <strong>{value}</strong>
      <span class="muted fine">{note}</span>
    </div>
  );
}

/** Columns whose names are in `numeric` align right. */
export function Table(props: { columns: string[]; numeric?: string[]; children: ComponentChildren }): VNode {
  return (
    <div class="scroll">
      <table>
        <thead>
          <tr>
            {props.columns.map((name) => (
              <th key={name} scope="col" class={props.numeric?.includes(name) ? 'number' : undefined}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{props.children}</tbody>
      </table>
    </div>
  );
}

import type { ComponentChildren, VNode } from 'preact';
import { sentence } from '../format.ts';
import { RequestError } from '../http.ts';
import type { Load, Paged } from '../loading.ts';

const TITLES: Readonly<Record<number, string>> = { 400: 'Not understood', 403: 'Not allowed', 404: 'Not found' };

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p class="muted">{children}</p>
    </div>
  );
}

function Failure({ error, retry }: { error: Error; retry: () => void }): VNode {
  const title = error instanceof RequestError ? TITLES[error.status ?? 0] : undefined;
  return (
    <div class="empty" role="alert">
      <strong>{title ?? 'This could not be loaded'}</strong>
      <p class="muted">{sentence(error.message)}</p>
      {!title && <button onClick={retry}>Try again</button>}
    </div>
  );
}

export function Loaded<T>({ load, children }: { load: Load<T>; children: (value: T) => ComponentChildren }): VNode {
  if (load.value !== undefined) return <>{children(load.value)}</>;
  if (load.error && !load.busy) return <Failure error={load.error} retry={load.reload} />;
  return (
    <p class="loading muted" role="status">
      Loading…
    </p>
  );
}

interface ListProps<T> {
  readonly pages: Paged<T>;
  readonly empty: VNode;
  readonly children: (items: readonly T[]) => ComponentChildren;
}

export function PagedList<T>({ pages, empty, children }: ListProps<T>): VNode {
  return (
    <div class="stack" aria-busy={pages.busy}>
      <Loaded load={pages}>{(items) => (items.length > 0 ? children(items) : empty)}</Loaded>
      {pages.more && (
        <button class="more" onClick={() => pages.busy || pages.more?.()}>
          Show more
        </button>
      )}
    </div>
  );
}

import { useLayoutEffect, useState } from 'preact/hooks';

export type Query = Readonly<Record<string, string | undefined>>;

/** Where the reader is. It lives in the address's fragment, so every view has a link and the gateway serves one page. */
export interface Route {
  readonly path: readonly string[];
  readonly query: Query;
}

/** A relative address, for the gateway's API and for the fragment alike. Empty parameters are left out. */
export function address(path: readonly string[], query: Query = {}): string {
  const search = new URLSearchParams(Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  const segments = path.map((segment) => encodeURIComponent(segment).replaceAll('%3A', ':'));
  return segments.join('/') + (search.size > 0 ? `?${search.toString()}` : '');
}

export function link(path: readonly string[], query?: Query): string {
  return `#/${address(path, query)}`;
}

/** Changes the view without adding to the history. */
export function refine(path: readonly string[], query: Query): void {
  location.replace(link(path, query));
}

function currentRoute(): Route {
  const [path = '', ...search] = location.hash.slice(1).split('?');
  const query = Object.fromEntries(new URLSearchParams(search.join('?')));
  try {
    return { path: path.split('/').filter(Boolean).map(decodeURIComponent), query };
  } catch {
    return { path: [path], query };
  }
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useLayoutEffect(() => {
    const follow = (): void => setRoute(currentRoute());
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return route;
}

import { useEffect, useState } from 'preact/hooks';
import { request } from './http.ts';
import { address, type Query } from './route.ts';

export interface Load<T> {
  /** The last value stays while the next one loads, so that a page does not flicker. */
  readonly value?: T;
  readonly error?: Error;
  readonly busy: boolean;
  readonly reload: () => void;
}

/** Runs `task` whenever `key` changes. The result of a task that was overtaken is dropped. */
export function useTask<T>(key: string, task: (signal: AbortSignal) => Promise<T>): Load<T> {
  const [round, setRound] = useState(0);
  const wanted = `${round} ${key}`;
  const [{ done, ...result }, setResult] = useState<{ done?: string; value?: T; error?: Error }>({});
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    task(signal).then(
      (value) => signal.aborted || setResult({ done: wanted, value }),
      (error: Error) => signal.aborted || setResult({ done: wanted, error }),
    );
    return () => controller.abort();
  }, [wanted]);
  return { ...result, busy: done !== wanted, reload: () => setRound((count) => count + 1) };
}

export function useGet<T>(path: readonly string[], query?: Query): Load<T> {
  const url = address(path, query);
  return useTask(url, (signal) => request<T>(url, { signal }));
}

export interface Paged<T> extends Load<readonly T[]> {
  /** Absent on the last page. */
  readonly more?: () => void;
}

/** Follows the API's `cursor`. `member` names the list in each page. */
export function usePages<T>(path: readonly string[], member: string, query: Query): Paged<T> {
  type Page = Record<string, readonly T[]> & { cursor?: string };
  const first = address(path, query);
  const [asked, setAsked] = useState<{ first: string; cursor?: string; earlier: readonly T[] }>();
  const { cursor, earlier = [] } = asked?.first === first ? asked : {};
  useEffect(() => setAsked(undefined), [first]);

  const url = address(path, { ...query, cursor });
  const { value, ...load } = useTask(url, async (signal) => {
    const page = await request<Page>(url, { signal });
    return { items: [...earlier, ...(page[member] ?? [])], next: page.cursor };
  });
  const more = (): void => setAsked({ first, cursor: value?.next, earlier: value?.items ?? [] });
  const reload = (): void => {
    setAsked(undefined);
    load.reload();
  };
  return { ...load, reload, value: value?.items, more: value?.next === undefined ? undefined : more };
}

const REFRESH_MS = 5000;

/** For pages that someone keeps open to watch. */
export function useLive<T>(path: readonly string[]): Load<T> {
  const load = useGet<T>(path);
  useEffect(() => {
    if (load.busy) return undefined;
    const timer = setTimeout(load.reload, REFRESH_MS);
    return () => clearTimeout(timer);
  }, [load.busy]);
  return load;
}

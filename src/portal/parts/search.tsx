import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { refine } from '../route.ts';

const PAUSE_MS = 120;

/** Keeps the address's `q` equal to what is typed, once the typing pauses. */
export function Search({ label, section, q = '' }: { label: string; section: string; q?: string }): VNode {
  const [typed, setTyped] = useState<string>();
  useLayoutEffect(() => {
    if (typed === q) setTyped(undefined);
    if (typed === undefined || typed === q) return undefined;
    const timer = setTimeout(() => refine([section], { q: typed }), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, q]);
  return (
    <input
      class="search"
      type="search"
      aria-label={label}
      placeholder={label}
      value={typed ?? q}
      onInput={(event) => setTyped(event.currentTarget.value)}
    />
  );
}

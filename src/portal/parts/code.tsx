import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';

/** Laying out megabytes of text would freeze the tab. */
const SHOWN_AT_FIRST = 50_000;

/** Text to read or copy. `label` names it for screen readers. */
export function Code({ label, text }: { label: string; text: string }): VNode {
  const block = useRef<HTMLPreElement>(null);
  const [whole, setWhole] = useState(false);
  const [done, setDone] = useState<string>();
  useEffect(() => setDone(undefined), [text]);
  const cut = !whole && text.length > SHOWN_AT_FIRST;

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setDone('Copied');
    } catch {
      // Browsers keep the clipboard from pages on plain HTTP.
      setWhole(true);
      setDone('Selected');
      requestAnimationFrame(() => block.current && getSelection()?.selectAllChildren(block.current));
    }
  }

  return (
    <div class="code">
      <pre ref={block} tabIndex={0} role="group" aria-label={label}>
        {cut ? text.slice(0, SHOWN_AT_FIRST) : text}
      </pre>
      <button type="button" class="small copy" aria-live="polite" title={`Copy: ${label}`} onClick={() => void copy()}>
        {done ?? 'Copy'}
      </button>
      {cut && (
        <button type="button" class="small" onClick={() => setWhole(true)}>
          Show the rest
        </button>
      )}
    </div>
  );
}

import type { Manifest } from '../objects.ts';

/** Past this the watch is taken to be stalled. A pass over stale state only repeats a write. */
const PATIENCE_MS = 1000;

interface Source {
  get(namespace: string, name: string): Manifest | undefined;
  subscribe(listener: (current: Manifest | undefined) => void): void;
}

const placeOf = ({ metadata }: Manifest): string => `${metadata.namespace}/${metadata.name}`;

/** Lets a writer wait until a cache shows its write, so that the next pass does not make it again. */
export class Echo {
  readonly #source: Source;
  readonly #waiting = new Map<string, () => void>();

  constructor(source: Source) {
    this.#source = source;
    source.subscribe((current) => current && this.#waiting.get(placeOf(current))?.());
  }

  async of(written: Manifest): Promise<void> {
    const { namespace, name, resourceVersion } = written.metadata;
    const { promise, resolve } = Promise.withResolvers<void>();
    const check = (): void => {
      if (Number(this.#source.get(namespace, name)?.metadata.resourceVersion) >= Number(resourceVersion)) resolve();
    };
    const timer = setTimeout(resolve, PATIENCE_MS);
    this.#waiting.set(placeOf(written), check);
    check();
    await promise;
    clearTimeout(timer);
    this.#waiting.delete(placeOf(written));
  }
}

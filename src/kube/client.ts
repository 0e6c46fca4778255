import { Connection, type KubeRequest } from './connection.ts';
import { defaultCredentials, type CredentialSource } from './credentials.ts';
import { hasStatus, KubeError } from './error.ts';
import { pathOf, type KubeObject, type ObjectType } from './objects.ts';
import { decode, decodeExactly, encode, linesOf } from './wire.ts';

export interface Selection {
  /** All of them, if absent. */
  readonly namespace?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
}

export interface List<T> {
  readonly items: T[];
  readonly resourceVersion: string;
}

export interface WatchEvent<T> {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  readonly object: T;
}

interface WatchFailure {
  readonly type: 'ERROR';
  readonly object: { readonly code: number; readonly reason: string; readonly message: string };
}

interface Page<T> {
  readonly items: T[];
  readonly metadata: { readonly resourceVersion: string; readonly continue?: string };
}

type Call = Omit<KubeRequest, 'signal' | 'body'> & { readonly body?: unknown };

export const FIELD_MANAGER = 'skillgate';
const DEADLINE_MS = 30_000;
const PAGE_SIZE = 500;
/** How much longer than the server we let a watch last. */
const WATCH_GRACE = 1.25;

/** Sends and returns objects exactly as they are on the wire. */
export class KubeClient {
  readonly #connection: Connection;
  readonly #signals: readonly AbortSignal[];

  static async connect(source: CredentialSource = defaultCredentials()): Promise<KubeClient> {
    return new KubeClient(await Connection.open(source), []);
  }

  private constructor(connection: Connection, signals: readonly AbortSignal[]) {
    this.#connection = connection;
    this.#signals = signals;
  }

  /** A client on the same connections, whose requests all fail once `signal` aborts. */
  until(signal: AbortSignal): KubeClient {
    return new KubeClient(this.#connection, [...this.#signals, signal]);
  }

  get<T extends KubeObject>(type: ObjectType, namespace: string | undefined, name: string): Promise<T | undefined> {
    return this.request<T>({ method: 'GET', path: pathOf(type, namespace, name) }).catch(ignoreNotFound);
  }

  async list<T extends KubeObject>(type: ObjectType, { namespace, ...selectors }: Selection = {}): Promise<List<T>> {
    const { apiVersion, kind } = type;
    const items: T[] = [];
    const query = { ...selectors, limit: PAGE_SIZE, continue: undefined as string | undefined };
    for (;;) {
      const bytes = await this.#bytes({ method: 'GET', path: pathOf(type, namespace), query });
      // Pages shrink until an odd object is alone on one, so that its neighbours are still read exactly.
      const page = query.limit === 1 ? decode<Page<T>>(bytes) : decodeExactly<Page<T>>(bytes);
      query.limit = page ? Math.min(query.limit * 2, PAGE_SIZE) : Math.ceil(query.limit / 8);
      if (!page) continue;
      // The items of built-in lists do not name their type, though watch events do.
      for (const item of page.items) items.push({ ...item, apiVersion, kind });
      query.continue = page.metadata.continue;
      if (!query.continue) return { items, resourceVersion: page.metadata.resourceVersion };
    }
  }

  /** The server ends the watch after `timeoutSeconds`. If it does not, the connection is dead and this throws. */
  async *watch<T extends KubeObject>(
    type: ObjectType,
    { namespace, ...options }: Selection & { readonly resourceVersion: string; readonly timeoutSeconds: number },
  ): AsyncGenerator<WatchEvent<T>> {
    const query = { ...options, watch: true, allowWatchBookmarks: true };
    const deadline = this.#deadline(options.timeoutSeconds * 1000 * WATCH_GRACE);
    try {
      const path = pathOf(type, namespace);
      const body = await this.#connection.send({ method: 'GET', path, query, signal: deadline.signal });
      for await (const line of linesOf(body)) {
        const event = decode<WatchEvent<T> | WatchFailure>(line);
        if (event.type === 'ERROR') throw new KubeError(event.object.code, event.object.reason, event.object.message);
        yield event;
      }
    } finally {
      deadline.clear();
    }
  }

  create<T extends KubeObject>(object: T): Promise<T> {
    return this.request({ method: 'POST', path: pathOf(object, object.metadata.namespace), body: object });
  }

  /** Fails with 409 if the object has changed since its `resourceVersion`. */
  update<T extends KubeObject>(object: T): Promise<T> {
    return this.request({ method: 'PUT', path: addressOf(object), body: object });
  }

  /** A forced server-side apply. A `uid` or `resourceVersion` in the metadata is a precondition. */
  apply<T extends KubeObject>(object: T, subresource?: 'status'): Promise<T> {
    return this.request({
      method: 'PATCH',
      path: addressOf(object, subresource),
      query: { fieldManager: FIELD_MANAGER, force: true },
      contentType: 'application/apply-patch+yaml',
      body: object,
    });
  }

  /** A JSON merge patch, in which `null` removes a key. */
  patch<T extends KubeObject>(object: KubeObject, patch: object, subresource?: 'status' | 'scale'): Promise<T> {
    const path = addressOf(object, subresource);
    return this.request({ method: 'PATCH', path, contentType: 'application/merge-patch+json', body: patch });
  }

  /** Succeeds if the object is gone already. Given a `uid`, fails with 409 rather than delete a namesake. */
  async delete(object: KubeObject): Promise<void> {
    const body = { propagationPolicy: 'Background', preconditions: { uid: object.metadata.uid } };
    await this.request({ method: 'DELETE', path: addressOf(object), body }).catch(ignoreNotFound);
  }

  async request<T>(call: Call): Promise<T> {
    return decode<T>(await this.#bytes(call));
  }

  close(): Promise<void> {
    return this.#connection.close();
  }

  async #bytes({ body, ...call }: Call): Promise<Buffer> {
    const content = body === undefined ? {} : { contentType: 'application/json', body: encode(body) };
    const deadline = this.#deadline(DEADLINE_MS);
    try {
      const answer = await this.#connection.send({ ...content, ...call, signal: deadline.signal });
      return Buffer.from(await answer.arrayBuffer());
    } finally {
      deadline.clear();
    }
  }

  /** Unlike `AbortSignal.timeout`, it holds nothing in memory once the request is over. */
  #deadline(ms: number): { signal: AbortSignal; clear(): void } {
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(new Error(`timed out after ${Math.round(ms)} ms`)), ms);
    return { signal: AbortSignal.any([...this.#signals, timeout.signal]), clear: () => clearTimeout(timer) };
  }
}

function addressOf(object: KubeObject, subresource?: string): string {
  const path = pathOf(object, object.metadata.namespace, object.metadata.name);
  return subresource ? `${path}/${subresource}` : path;
}

function ignoreNotFound(error: unknown): undefined {
  if (!hasStatus(error, 404)) throw error;
}

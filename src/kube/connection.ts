import { isDeepStrictEqual } from 'node:util';
import { Agent, ProxyAgent, request, type Dispatcher } from 'undici';
import { messageOf } from '../api/problem.ts';
import type { Credentials, CredentialSource } from './credentials.ts';
import { KubeError } from './error.ts';

export interface KubeRequest {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  readonly body?: string;
  readonly contentType?: string;
  /** Covers the answer's body too. It is the request's only deadline. */
  readonly signal: AbortSignal;
}

type Response = Dispatcher.ResponseData;

interface Session {
  readonly credentials: Credentials;
  readonly dispatcher: Dispatcher;
}

const CREDENTIALS_LIFE_MS = 60_000;

/** One pool of connections to the API server, with credentials that stay fresh. */
export class Connection {
  readonly #source: CredentialSource;
  #session: Session;
  #staleAt = performance.now() + CREDENTIALS_LIFE_MS;
  #refreshing: Promise<void> | undefined;

  static async open(source: CredentialSource): Promise<Connection> {
    return new Connection(source, await read(source));
  }

  private constructor(source: CredentialSource, credentials: Credentials) {
    this.#source = source;
    this.#session = { credentials, dispatcher: dispatcherFor(credentials) };
  }

  /** Gives the body of a successful answer, and throws a `KubeError` for any other. */
  async send(call: KubeRequest): Promise<Response['body']> {
    if (performance.now() > this.#staleAt) await this.#refresh();
    let response = await this.#attempt(call);
    if (response.statusCode === 401) {
      // The server did nothing, so even a write can be repeated.
      await response.body.dump();
      await this.#refresh();
      response = await this.#attempt(call);
    }
    if (response.statusCode >= 300) throw await refusalOf(response);
    return response.body;
  }

  close(): Promise<void> {
    return this.#session.dispatcher.destroy();
  }

  async #attempt({ method, path, query = {}, body, contentType, signal }: KubeRequest): Promise<Response> {
    const { credentials, dispatcher } = this.#session;
    const url = new URL(credentials.server.replace(/\/$/, '') + path);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const headers = { ...credentials.headers, 'user-agent': 'skillgate', 'content-type': contentType };
    try {
      // undici heeds a signal only once it has a connection.
      return await abortable(request(url, { dispatcher, method, headers, body, signal }), signal);
    } catch (cause) {
      throw new Error(`${method} ${path} got no answer from ${url.origin}: ${messageOf(cause)}`, { cause });
    }
  }

  #refresh(): Promise<void> {
    this.#refreshing ??= read(this.#source)
      .then((credentials) => this.#adopt(credentials))
      .finally(() => (this.#refreshing = undefined));
    return this.#refreshing;
  }

  #adopt(credentials: Credentials): void {
    const { credentials: old, dispatcher } = this.#session;
    const samePool = isDeepStrictEqual([old.tls, old.proxyUrl], [credentials.tls, credentials.proxyUrl]);
    this.#session = { credentials, dispatcher: samePool ? dispatcher : dispatcherFor(credentials) };
    this.#staleAt = performance.now() + CREDENTIALS_LIFE_MS;
    // Requests under way finish on the old pool.
    if (!samePool) void dispatcher.close();
  }
}

async function read(source: CredentialSource): Promise<Credentials> {
  try {
    return await source();
  } catch (cause) {
    throw new Error(`Cannot read Kubernetes credentials (outside a pod, set KUBECONFIG): ${messageOf(cause)}`, {
      cause,
    });
  }
}

function dispatcherFor({ tls, proxyUrl }: Credentials): Dispatcher {
  // Over HTTP/1.1 an aborted request takes its connection with it. Over HTTP/2 the retry would meet the same dead one.
  const options = { allowH2: false, headersTimeout: 0, bodyTimeout: 0, keepAliveTimeout: 30_000 };
  return proxyUrl
    ? new ProxyAgent({ ...options, uri: proxyUrl, requestTls: tls })
    : new Agent({ ...options, connect: tls });
}

function abortable<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort, { once: true });
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

async function refusalOf({ statusCode, body }: Response): Promise<KubeError> {
  // A load balancer in front of the API server answers with a page of its own.
  const status = (await body.json().catch(() => undefined)) as { reason?: string; message?: string } | undefined;
  return new KubeError(statusCode, status?.reason ?? '', status?.message ?? `The API server answered ${statusCode}`);
}

import { createPrivateKey, type KeyObject } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { Agent } from 'undici';
import { HEADERS } from '../api/names.ts';
import { messageOf, type ProblemDocument } from '../api/problem.ts';
import { parseJson } from '../contract/json.ts';
import { signRequest } from '../contract/request-signature.ts';
import { SkillgateError } from './errors.ts';
import { TokenSource, type TokenOptions } from './token.ts';

export interface TransportOptions extends TokenOptions {
  /** Where the gateway is, such as `http://skillgate-gateway.skillgate`. */
  readonly url: string;
  /** An Ed25519 private key, or its PEM text, with which every request is signed. */
  readonly signingKey?: KeyObject | string;
}

export interface Outgoing {
  readonly method?: string;
  /** Names in lower case. */
  readonly headers?: IncomingHttpHeaders;
  readonly body?: Uint8Array | string;
  readonly signal?: AbortSignal;
}

export interface Reply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

/** Failures that come before any byte of the request is sent. */
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|UND_ERR_INVALID_ARG)$|CERT/;

// The gateway holds each call to its skill's deadline, which may be later than undici's own.
const dispatcher = new Agent({ headersTimeout: 0, maxHeaderSize: 128 * 1024 });

function signingKeyOf(key: KeyObject | string): KeyObject {
  let cause: unknown;
  try {
    const parsed = typeof key === 'string' ? createPrivateKey(key.trim()) : key;
    if (parsed.type === 'private' && parsed.asymmetricKeyType === 'ed25519') return parsed;
  } catch (error) {
    cause = error;
  }
  throw new TypeError('the signing key must be an Ed25519 private key in PEM form', { cause });
}

/** Sends requests to one gateway, with the token attached and a signature. It follows no redirect. */
export class Transport {
  readonly url: string;
  readonly #origin: string;
  readonly #prefix: string;
  readonly tokens: TokenSource;
  readonly #signingKey: KeyObject | undefined;

  constructor(options: TransportOptions) {
    const url = URL.parse(options.url);
    if (!url || !/^https?:$/.test(url.protocol)) throw new TypeError(`${options.url} is not an http or https URL`);
    this.#origin = url.origin;
    this.#prefix = url.pathname.replace(/\/$/, '');
    this.url = this.#origin + this.#prefix;
    this.tokens = new TokenSource(options);
    this.#signingKey = options.signingKey === undefined ? undefined : signingKeyOf(options.signingKey);
  }

  /** Resolves with the answer, whatever its status. */
  async send(path: string, outgoing: Outgoing = {}): Promise<Reply> {
    const token = await this.tokens.current();
    const reply = await this.#attempt(path, outgoing, token);
    // A chain's step can be refused after an earlier one has written.
    if (reply.status !== 401 || errorOf(reply).executed !== 'no') return reply;
    const successor = await this.tokens.successorOf(token);
    return successor === undefined ? reply : this.#attempt(path, outgoing, successor);
  }

  /** Rejects with a `SkillgateError` unless the status is 2xx. */
  async request(path: string, outgoing?: Outgoing): Promise<Reply> {
    const reply = await this.send(path, outgoing);
    if (reply.status >= 300) throw errorOf(reply);
    return reply;
  }

  async #attempt(path: string, outgoing: Outgoing, token: string | undefined): Promise<Reply> {
    const { method = 'GET', body, signal } = outgoing;
    const headers = { ...outgoing.headers };
    if (token) headers.authorization = `Bearer ${token}`;
    if (this.#signingKey)
      headers[HEADERS.signature] = signRequest({ method, path, body: body ?? '' }, this.#signingKey);
    try {
      const target = { origin: this.#origin, path: this.#prefix + path };
      const response = await dispatcher.request({ ...target, method, headers, body, signal });
      const bytes = Buffer.from(await response.body.arrayBuffer());
      return { status: response.statusCode, headers: response.headers, body: bytes };
    } catch (cause) {
      signal?.throwIfAborted();
      const { code = '' } = cause as { code?: string };
      const executed = NEVER_SENT.test(code) ? 'no' : 'unknown';
      const message = `no answer from the gateway at ${this.url}: ${messageOf(cause) || code}`;
      throw new SkillgateError('unreachable', message, { executed, retryable: executed === 'no', cause });
    }
  }
}

export function headerOf({ headers }: Reply, name: string): string | undefined {
  return headers[name]?.toString();
}

/** What a reply that is not a success means. */
export function errorOf(reply: Reply, parse: (body: Buffer) => unknown = parseJson): SkillgateError {
  let problem: ProblemDocument | undefined;
  try {
    problem = parse(reply.body) as ProblemDocument;
  } catch {
    // Reported below, like JSON of another shape.
  }
  if (typeof problem?.code !== 'string' || typeof problem.detail !== 'string') {
    const target = reply.headers.location ? `, a redirect to ${reply.headers.location}` : '';
    const message = `the answer (HTTP ${reply.status}${target}) is not from a Skillgate gateway`;
    return new SkillgateError('bad_response', message, { executed: 'unknown', retryable: false });
  }
  return new SkillgateError(problem.code, problem.detail, {
    executed: problem.executed,
    retryable: problem.retryable,
    problem,
    invocationId: headerOf(reply, HEADERS.invocationId),
    receipt: headerOf(reply, HEADERS.receipt),
    retryAfterSeconds: Number(reply.headers['retry-after']) || undefined,
  });
}

import type { Endpoint } from '../api/endpoint.ts';
import { HEADERS } from '../api/names.ts';
import { messageOf, Problem } from '../api/problem.ts';
import { hasHeader, HEADER_VALUE, type Adapter, type Link } from './adapters/adapter.ts';
import { HttpAdapter } from './adapters/http.ts';
import { McpSessions } from './adapters/mcp-sessions.ts';
import { McpAdapter } from './adapters/mcp.ts';
import type { Call } from './call.ts';
import { Connections, type Reply } from './connections.ts';
import type { LiveSkill } from './live-skill.ts';
import type { Backends, Secrets } from './ports.ts';
import { Striker } from './redaction.ts';
import { isSuccess, problemOf } from './reply.ts';
import { traceparentOf } from './trace.ts';

const CONNECTION_LIFETIME_MS = 30_000;
/** A pod that has vanished answers nothing at all, and the caller should soon hear of it. */
const POD_CONNECT_TIMEOUT_MS = 1000;
const ENDPOINT_CONNECT_TIMEOUT_MS = 5000;
const PODS_TO_TRY = 3;
const JSON_BODY = ['content-type', 'application/json'];

interface Route {
  readonly origin: string;
  readonly path: string;
  /** Absent if the endpoint takes the input as it is, like a pod. */
  readonly adapter: Adapter | undefined;
  /** Kept after the first call, unless one comes from a Secret. */
  own?: OwnHeaders;
}

interface OwnHeaders {
  /** Names and values in turn. */
  readonly headers: readonly string[];
  readonly credentials: readonly string[];
}

function headersFor(call: Call, own: readonly string[]): string[] {
  // oxfmt-ignore
  return [
    HEADERS.invocationId, call.id,
    HEADERS.agent, call.tree.agent ?? '',
    HEADERS.timeoutMs, String(Math.max(1, Math.ceil(call.timeLeft))),
    'traceparent', traceparentOf(call.trace),
    ...own,
  ];
}

/** Some APIs, GitHub's for one, refuse a client that gives no name. */
function named(headers: string[]): string[] {
  return hasHeader(headers, 'user-agent') ? headers : [...headers, 'user-agent', 'skillgate'];
}

function strikeFor(call: Call, credentials: readonly string[]): Link['strike'] {
  return (text) => new Striker([...credentials, ...call.tree.secrets]).text(text);
}

function outputOf(reply: Reply, call: Call, credentials: readonly string[]): Buffer {
  if (isSuccess(reply)) return reply.body;
  throw problemOf(reply, strikeFor(call, credentials));
}

/** Carries one attempt to a skill's pods or endpoint, and brings back its bytes. */
export class Upstream {
  readonly #backends: Backends;
  readonly #secrets: Secrets;
  readonly #pods: Connections;
  readonly #endpoints: Connections;
  readonly #routes = new WeakMap<Endpoint, Route>();
  readonly #sessions = new McpSessions();

  constructor(backends: Backends, secrets: Secrets, maxBodyBytes: number) {
    const options = { maxBodyBytes, lifetimeMs: CONNECTION_LIFETIME_MS };
    this.#backends = backends;
    this.#secrets = secrets;
    this.#pods = new Connections({ ...options, connectTimeoutMs: POD_CONNECT_TIMEOUT_MS });
    this.#endpoints = new Connections({ ...options, connectTimeoutMs: ENDPOINT_CONNECT_TIMEOUT_MS });
  }

  send(call: Call, skill: LiveSkill, body: Buffer): Promise<Buffer> {
    const { target } = skill.revision;
    if (target.type !== 'endpoint') return this.#toPods(call, skill, body);
    const route = this.#routes.get(target) ?? this.#route(skill, target);
    if (route.own) return this.#toEndpoint(call, route, route.own, body);
    return this.#readHeaders(skill.namespace, target, route).then((own) => this.#toEndpoint(call, route, own, body));
  }

  close(): void {
    this.#pods.close();
    this.#endpoints.close();
  }

  async #toPods(call: Call, skill: LiveSkill, body: Buffer): Promise<Buffer> {
    const origins = this.#backends.originsOf(skill.namespace, skill.revision.name);
    const first = skill.turn++;
    let refusal: Problem | undefined;
    for (let tried = 0; tried < Math.min(origins.length, PODS_TO_TRY); tried++) {
      const origin = origins[(first + tried) % origins.length] as string;
      const request = { origin, method: 'POST', path: '/invoke', headers: headersFor(call, JSON_BODY), body };
      try {
        return outputOf(await this.#pods.send(request, call), call, []);
      } catch (error) {
        // A pod that was never reached may just have ended, and another can take even a write.
        if (!(error instanceof Problem) || error.code !== 'skill_unavailable' || error.executed !== 'no') throw error;
        refusal = error;
      }
    }
    throw refusal ?? new Problem('skill_unavailable', `${skill.id} has no ready pod`);
  }

  #toEndpoint(call: Call, route: Route, { headers, credentials }: OwnHeaders, body: Buffer): Promise<Buffer> {
    const { origin, adapter } = route;
    if (!adapter) {
      const request = { origin, method: 'POST', path: route.path, headers: headersFor(call, headers), body };
      return this.#endpoints.send(request, call).then((reply) => outputOf(reply, call, credentials));
    }
    const send: Link['send'] = (method, path, own, payload, answerLength) =>
      this.#endpoints.send(
        { origin, method, path, headers: headersFor(call, named(headers.concat(own))), body: payload, answerLength },
        call,
      );
    return adapter.call({ call, agent: call.tree.agent, headers, send, strike: strikeFor(call, credentials) }, body);
  }

  #route({ contract }: LiveSkill, endpoint: Endpoint): Route {
    const url = new URL(endpoint.url);
    let adapter: Adapter | undefined;
    if (endpoint.http) adapter = new HttpAdapter(url, endpoint.http, contract);
    if (endpoint.mcp) adapter = new McpAdapter(url, endpoint.mcp.tool, contract, this.#sessions);
    const route = { origin: url.origin, path: url.pathname + url.search, adapter };
    this.#routes.set(endpoint, route);
    return route;
  }

  async #readHeaders(namespace: string, { headers: written = [] }: Endpoint, route: Route): Promise<OwnHeaders> {
    const headers: string[] = [];
    const credentials: string[] = [];
    for (const { name, value = '', secretKeyRef } of written) {
      const secret = secretKeyRef && (await this.#readSecret(namespace, secretKeyRef));
      // A skill may quote `Bearer KEY` as just the key.
      if (secret) credentials.push(secret, secret.replace(/^\S+ /, ''));
      headers.push(name, secret ?? value);
    }
    const own = { headers: route.adapter ? headers : named([...headers, ...JSON_BODY]), credentials };
    if (!written.some(({ secretKeyRef }) => secretKeyRef)) route.own = own;
    return own;
  }

  async #readSecret(namespace: string, { name, key }: { name: string; key: string }): Promise<string> {
    try {
      // A value made with `echo` or from a file ends in a newline.
      const value = (await this.#secrets.read(namespace, name, key)).trim();
      if (!HEADER_VALUE.test(value)) throw new Error(`key ${key} of Secret ${name} is not one line of ASCII`);
      return value;
    } catch (error) {
      throw new Problem('skill_unavailable', `a header of the endpoint cannot be read: ${messageOf(error)}`, {
        symptom: 'secret',
      });
    }
  }
}

import type { Endpoint } from '../api/endpoint.ts';
import { HEADERS } from '../api/names.ts';
import { messageOf, Problem } from '../api/problem.ts';
import type { Call } from './call.ts';
import { Connections, type Reply } from './connections.ts';
import type { LiveSkill } from './live-skill.ts';
import type { Backends, Secrets } from './ports.ts';
import { Striker } from './redaction.ts';
import { problemOf } from './reply.ts';
import { traceparentOf } from './trace.ts';

const CONNECTION_LIFETIME_MS = 30_000;
/** A pod that has vanished answers nothing at all, and the caller should soon hear of it. */
const POD_CONNECT_TIMEOUT_MS = 1000;
const ENDPOINT_CONNECT_TIMEOUT_MS = 5000;
const PODS_TO_TRY = 3;
const HEADER_VALUE = /^[\t -~]*$/;

function headersFor(call: Call): string[] {
  // oxfmt-ignore
  return [
    'content-type', 'application/json',
    HEADERS.invocationId, call.id,
    HEADERS.agent, call.tree.agent ?? '',
    HEADERS.timeoutMs, String(Math.max(1, Math.ceil(call.timeLeft))),
    'traceparent', traceparentOf(call.trace),
  ];
}

function outputOf(reply: Reply, call: Call, credentials: readonly string[]): Buffer {
  if (reply.status >= 200 && reply.status < 300) return reply.body;
  const striker = new Striker([...credentials, ...call.tree.secrets]);
  throw problemOf(reply, (text) => striker.text(text));
}

/** Carries one attempt to a skill's pods or endpoint, and brings back its bytes. */
export class Upstream {
  readonly #backends: Backends;
  readonly #secrets: Secrets;
  readonly #pods: Connections;
  readonly #endpoints: Connections;
  readonly #addresses = new WeakMap<Endpoint, { readonly origin: string; readonly path: string }>();

  constructor(backends: Backends, secrets: Secrets, maxBodyBytes: number) {
    const options = { maxBodyBytes, lifetimeMs: CONNECTION_LIFETIME_MS };
    this.#backends = backends;
    this.#secrets = secrets;
    this.#pods = new Connections({ ...options, connectTimeoutMs: POD_CONNECT_TIMEOUT_MS });
    this.#endpoints = new Connections({ ...options, connectTimeoutMs: ENDPOINT_CONNECT_TIMEOUT_MS });
  }

  send(call: Call, skill: LiveSkill, body: Buffer): Promise<Buffer> {
    const { target } = skill.revision;
    return target.type === 'endpoint' ? this.#toEndpoint(call, skill, target, body) : this.#toPods(call, skill, body);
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
      const request = { origin, method: 'POST', path: '/invoke', headers: headersFor(call), body };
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

  async #toEndpoint(call: Call, skill: LiveSkill, endpoint: Endpoint, body: Buffer): Promise<Buffer> {
    const headers = headersFor(call);
    const credentials: string[] = [];
    for (const { name, value = '', secretKeyRef } of endpoint.headers ?? []) {
      const secret = secretKeyRef && (await this.#readSecret(skill.namespace, secretKeyRef));
      // A skill may quote `Bearer KEY` as just the key.
      if (secret) credentials.push(secret, secret.replace(/^\S+ /, ''));
      headers.push(name, secret ?? value);
    }
    const { origin, path } = this.#addressOf(endpoint);
    const reply = await this.#endpoints.send({ origin, method: 'POST', path, headers, body }, call);
    return outputOf(reply, call, credentials);
  }

  #addressOf(endpoint: Endpoint): { readonly origin: string; readonly path: string } {
    let address = this.#addresses.get(endpoint);
    if (!address) {
      const { origin, pathname, search } = new URL(endpoint.url);
      this.#addresses.set(endpoint, (address = { origin, path: pathname + search }));
    }
    return address;
  }

  async #readSecret(namespace: string, { name, key }: { name: string; key: string }): Promise<string> {
    try {
      // A value made with `echo` or from a file ends in a newline.
      const value = (await this.#secrets.read(namespace, name, key)).trim();
      if (!HEADER_VALUE.test(value)) throw new Error(`key ${key} of Secret ${name} is not one line of ASCII`);
      return value;
    } catch (error) {
      throw new Problem('skill_unavailable', `a header of the endpoint cannot be read: ${messageOf(error)}`);
    }
  }
}

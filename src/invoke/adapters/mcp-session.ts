import type { JsonObject } from '../../api/json.ts';
import { MCP_HEADERS, MCP_META, STATELESS_MCP } from '../../api/mcp.ts';
import { Problem } from '../../api/problem.ts';
import type { Reply } from '../connections.ts';
import { jsonBytes } from '../input.ts';
import type { Link } from './adapter.ts';
import { resultOf, watchFor } from './mcp-reply.ts';

const WITH_HANDSHAKE = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'] as const;
const CLIENT = { name: 'skillgate', version: '1' };
const STATELESS_META = {
  [MCP_META.protocolVersion]: STATELESS_MCP,
  [MCP_META.clientInfo]: CLIENT,
  [MCP_META.clientCapabilities]: {},
};
const POST_HEADERS = ['content-type', 'application/json', 'accept', 'application/json, text/event-stream'];
const NO_SESSION = /session[ -]id|(invalid|unknown) session|session (not found|expired)|not initialized/i;

export interface McpRequest {
  readonly method: string;
  readonly params: JsonObject;
  /** JSON that is sent as `params.arguments`, byte for byte. */
  readonly input?: Buffer;
  /** The headers in which the stateless generation repeats parts of the body. */
  readonly mirrored?: readonly string[];
}

/** The server no longer knows the session, and so has not looked at the request. */
export class SessionExpired extends Problem {
  constructor() {
    super('skill_unavailable', 'the MCP server does not keep its sessions');
  }
}

function bodyOf(id: number, method: string, params: JsonObject, input: Buffer | undefined): Buffer {
  const message = JSON.stringify({ jsonrpc: '2.0', id, method, params });
  if (!input) return Buffer.from(message);
  return Buffer.concat([Buffer.from(`${message.slice(0, -'}}'.length)},"arguments":`), input, Buffer.from('}}')]);
}

/** The specification says 404. Servers that follow the SDKs' examples say 400, and name the session. */
function saysExpired({ status, body }: Reply): boolean {
  return status === 404 || (status === 400 && NO_SESSION.test(body.toString('utf8', 0, 1024)));
}

/** A 400 that answers the request by its id may have come from the tool, which must not run again. */
function isUnread({ status, body }: Reply): boolean {
  return status === 404 || !/"id"\s*:\s*\d/.test(body.toString());
}

/** How one streamable-HTTP MCP server is spoken to: its generation and, if it keeps one, the session. */
export class McpSession {
  /** Set when the server may no longer be the one that was greeted. */
  stale: boolean = false;
  readonly #path: string;
  #version: string | undefined = STATELESS_MCP;
  #id: string | undefined;
  #requests = 0;

  private constructor({ pathname, search }: URL) {
    this.#path = pathname + search;
  }

  /** Finds out which generation the server speaks. No tool is called, so a failure here is always `executed: no`. */
  static async open(url: URL, link: Link): Promise<McpSession> {
    const session = new McpSession(url);
    try {
      if (!(await session.#isStateless(link))) await session.#initialize(link);
      return session;
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const options = { executed: 'no', retryable: error.retryable, cause: error } as const;
      const code = error.code === 'skill_rejected' || error.code === 'invalid_output' ? 'skill_failed' : error.code;
      throw new Problem(code, `the MCP handshake failed: ${error.message}`, options);
    }
  }

  async request(link: Link, request: McpRequest): Promise<JsonObject> {
    const { id, reply } = await this.#post(link, request);
    if (this.#id === undefined) this.stale ||= reply.status === 400;
    else if (saysExpired(reply)) {
      this.stale = true;
      if (isUnread(reply)) throw new SessionExpired();
    }
    return resultOf(reply, id, link.strike);
  }

  /** Lets the server free the session. A server may refuse, which does no harm. */
  async end(link: Link): Promise<void> {
    if (this.#id !== undefined) await link.send('DELETE', this.#path, this.#headers()).catch(() => undefined);
  }

  async #isStateless(link: Link): Promise<boolean> {
    const { id, reply } = await this.#post(link, { method: 'server/discover', params: {} });
    try {
      const { supportedVersions } = resultOf(reply, id, link.strike);
      return Array.isArray(supportedVersions) && supportedVersions.includes(STATELESS_MCP);
    } catch {
      // Older servers refuse the question in many ways. A real fault shows again in the handshake.
      return false;
    }
  }

  async #initialize(link: Link): Promise<void> {
    this.#version = undefined;
    const params = { protocolVersion: WITH_HANDSHAKE[0], capabilities: {}, clientInfo: CLIENT };
    const { id, reply } = await this.#post(link, { method: 'initialize', params });
    const { protocolVersion } = resultOf(reply, id, link.strike);
    this.#version = WITH_HANDSHAKE.find((version) => version === protocolVersion);
    if (this.#version === undefined) {
      const detail = `the server speaks none of ${[STATELESS_MCP, ...WITH_HANDSHAKE].join(', ')}`;
      throw new Problem('skill_failed', detail, { retryable: false });
    }
    this.#id = reply.headers[MCP_HEADERS.sessionId]?.toString();
    const initialized = jsonBytes({ jsonrpc: '2.0', method: 'notifications/initialized' });
    await link.send('POST', this.#path, [...POST_HEADERS, ...this.#headers()], initialized);
  }

  async #post(link: Link, { method, params, input, mirrored = [] }: McpRequest): Promise<{ id: number; reply: Reply }> {
    const id = ++this.#requests;
    const isStateless = this.#version === STATELESS_MCP;
    const headers = [
      ...POST_HEADERS,
      ...this.#headers(),
      ...(isStateless ? [MCP_HEADERS.method, method, ...mirrored] : []),
    ];
    const body = bodyOf(id, method, isStateless ? { ...params, _meta: STATELESS_META } : params, input);
    return { id, reply: await link.send('POST', this.#path, headers, body, watchFor(id)) };
  }

  #headers(): string[] {
    return [
      ...(this.#version === undefined ? [] : [MCP_HEADERS.protocolVersion, this.#version]),
      ...(this.#id === undefined ? [] : [MCP_HEADERS.sessionId, this.#id]),
    ];
  }
}

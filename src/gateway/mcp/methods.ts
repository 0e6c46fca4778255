import { randomUUID } from 'node:crypto';
import { createRequire } from 'node:module';
import { MCP_HEADERS, MCP_META } from '../../api/mcp.ts';
import { Problem } from '../../api/problem.ts';
import { sendPieces, separated } from '../pieces.ts';
import type { Services } from '../services.ts';
import type { Cancellations } from './cancellations.ts';
import { openResult, sendResult, sendToolResult, signedRequestOf, type Exchange } from './exchange.ts';
import { parseSent } from './json-member.ts';
import { HANDSHAKE_VERSIONS, RPC, RpcProblem, VERSIONS } from './protocol.ts';
import { describeSkill, FIND_SKILLS, findSkills, SEARCH_TOOLS } from './search-tools.ts';
import type { Tools } from './tools.ts';

const { version } = createRequire(import.meta.url)('../../../package.json') as { version: string };
const SERVER = { name: 'skillgate', title: 'Skillgate', version };
const CACHING = { ttlMs: 5000, cacheScope: 'private' };
const ABOUT = {
  capabilities: { tools: {} },
  instructions:
    'A failed call returns a JSON problem. Its "errors" say what to correct, "retryable" whether to try again, and ' +
    '"executed" whether the skill ran. A "fallback" in it is a stand-in, not a real answer.',
};

/** Every message that calls no skill, and so leaves no record. */
export class Methods {
  readonly #services: Services;
  readonly #tools: Tools;
  readonly #cancellations: Cancellations;

  constructor(services: Services, tools: Tools, cancellations: Cancellations) {
    this.#services = services;
    this.#tools = tools;
    this.#cancellations = cancellations;
  }

  async answer(exchange: Exchange): Promise<void> {
    const { response, caller, message, modern } = exchange;
    const { id, method } = message;
    await this.#services.authorizer.admitRead(caller, signedRequestOf(exchange));
    if (id === undefined) {
      if (method === 'notifications/cancelled') this.#cancellations.cancel(exchange);
      return void response.writeHead(202).end();
    }
    if (method === 'tools/list') return this.#list(exchange);
    if (method === 'tools/call') return this.#lookUp(exchange);
    if (method === 'initialize' && !modern) return initialize(exchange);
    if (method === 'ping' && !modern) return sendResult(exchange, {});
    if (method === 'server/discover' && modern) {
      const _meta = { [MCP_META.serverInfo]: SERVER };
      return sendResult(exchange, { supportedVersions: VERSIONS, ...ABOUT, ...CACHING, _meta });
    }
    // To a client of the earlier revisions, a 404 means that its session has ended.
    throw new RpcProblem(
      RPC.methodNotFound,
      'there is no such method: this server offers tools only',
      modern ? 404 : 200,
    );
  }

  /** One page, since many clients never ask for a second. */
  #list(exchange: Exchange): Promise<void> {
    const { response, caller, message, modern, view } = exchange;
    if (message.params.cursor) throw new RpcProblem(RPC.invalidParams, 'this server gives out no cursors', 200);
    const skills = this.#tools.listed(this.#services.catalog.callable, caller, view);
    const definitions = view.search ? SEARCH_TOOLS : skills.map((skill) => this.#tools.of(skill, modern).definition);
    function* pieces(): Generator<Buffer> {
      yield Buffer.from(`${openResult(exchange)}"tools":[`);
      yield* separated(definitions);
      yield Buffer.from(modern ? `],${JSON.stringify(CACHING).slice(1)}}` : ']}}');
    }
    return sendPieces(response, pieces());
  }

  #lookUp(exchange: Exchange): void {
    const { params, arguments: sent } = exchange.message;
    try {
      const input = parseSent(sent);
      const text = JSON.stringify(
        params.name === FIND_SKILLS
          ? findSkills(this.#services, this.#tools, exchange, input)
          : describeSkill(this.#services, exchange, input),
      );
      sendToolResult(exchange, text, text, {});
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      sendToolResult(exchange, JSON.stringify(error), undefined, {});
    }
  }
}

function initialize(exchange: Exchange): void {
  const wanted = exchange.message.params.protocolVersion;
  const protocolVersion = HANDSHAKE_VERSIONS.find((each) => each === wanted) ?? HANDSHAKE_VERSIONS[0];
  // Never stored or required. It only tells one client's request ids from another's.
  exchange.response.setHeader(MCP_HEADERS.sessionId, randomUUID());
  sendResult(exchange, { protocolVersion, serverInfo: SERVER, ...ABOUT });
}

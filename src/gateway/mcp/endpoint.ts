import type { IncomingMessage, ServerResponse } from 'node:http';
import { MCP_HEADERS } from '../../api/mcp.ts';
import { Problem } from '../../api/problem.ts';
import type { Caller } from '../../identity/caller.ts';
import { readBody } from '../http.ts';
import type { Services } from '../services.ts';
import { allowsOrigin, challengeOf } from './authorization.ts';
import { Calls } from './calls.ts';
import { Cancellations } from './cancellations.ts';
import { sendError } from './exchange.ts';
import { metaOf } from './meta.ts';
import { Methods } from './methods.ts';
import { negotiate, readMessage, RPC, RpcProblem, type Message } from './protocol.ts';
import { DESCRIBE_SKILL, FIND_SKILLS } from './search-tools.ts';
import { Tools } from './tools.ts';
import { viewOf, type View } from './view.ts';

const MCP_PATH = /^\/mcp\/?(?:\?|$)/;
/** Room for the message around an input, and all that is read of a stranger's. */
const ENVELOPE_BYTES = 64 * 1024;

export function isMcp({ url = '' }: IncomingMessage): boolean {
  return MCP_PATH.test(url);
}

function callsSkill({ id, method, params: { name } }: Message, view: View | undefined): boolean {
  const looksUp = view?.search && (name === FIND_SKILLS || name === DESCRIBE_SKILL);
  return method === 'tools/call' && id !== undefined && !looksUp;
}

function rpcCodeOf(problem: Problem): number {
  if (problem instanceof RpcProblem) return problem.rpcCode;
  if (problem.code === 'invalid_json') return RPC.parseError;
  return problem.status >= 500 ? RPC.internalError : RPC.refused;
}

/** `/mcp`. Nothing is kept between requests, so any replica can answer any of them. */
export class McpEndpoint {
  readonly #services: Services;
  readonly #calls: Calls;
  readonly #methods: Methods;

  constructor(services: Services) {
    const cancellations = new Cancellations();
    this.#services = services;
    const tools = new Tools(services.catalog, services.authorizer);
    this.#calls = new Calls(services, tools, cancellations);
    this.#methods = new Methods(services, tools, cancellations);
  }

  /** Never rejects. */
  async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { authenticator, limits } = this.#services;
    const { headers } = request;
    if (!allowsOrigin(this.#services, headers.origin)) {
      return this.#fail(response, new Problem('forbidden', 'pages of this origin may not use /mcp'));
    }
    if (request.method !== 'POST') {
      return this.#fail(response.setHeader('allow', 'POST'), new Problem('method_not_allowed', '/mcp takes only POST'));
    }

    let caller: Caller | undefined;
    let message: Message | undefined;
    let view: View | undefined;
    try {
      const identified = authenticator.authenticate(headers.authorization);
      caller = identified instanceof Promise ? await identified : identified;
      const body = await readBody(request, limits.maxInputBytes + ENVELOPE_BYTES);
      message = readMessage(body);
      view = viewOf(request.url ?? '');
      const exchange = { response, caller, body, message, modern: negotiate(message, headers), view };
      const { name } = message.params;
      if (!callsSkill(message, view)) await this.#methods.answer(exchange);
      else if (typeof name === 'string') await this.#calls.call(exchange, name);
      else throw new RpcProblem(RPC.invalidParams, 'params.name must be the name of a tool');
    } catch (error) {
      const problem = error instanceof Problem ? error : this.#internal(error);
      if (response.headersSent) return void response.destroy();
      if (!caller)
        message = await readBody(request, ENVELOPE_BYTES)
          .then(readMessage)
          .catch(() => undefined);
      // A message that cannot be read may have been a call.
      const meta = !message || callsSkill(message, view) ? await this.#record(request, message, problem) : undefined;
      this.#fail(response, problem, message, meta);
    }
  }

  async #record(request: IncomingMessage, message: Message | undefined, problem: Problem): Promise<object> {
    const named = message?.params.name ?? request.headers[MCP_HEADERS.name];
    const name = typeof named === 'string' ? named : '';
    return metaOf(await this.#calls.record(request, name, problem));
  }

  #internal(error: unknown): Problem {
    this.#services.log.error({ err: error, path: '/mcp' }, 'request failed');
    return new Problem('internal_error', "see the gateway's log");
  }

  #fail(response: ServerResponse, problem: Problem, message?: Message, meta?: object): void {
    const status = problem instanceof RpcProblem ? problem.httpStatus : problem.status;
    if (status === 401) response.setHeader('www-authenticate', challengeOf(this.#services, response.req));
    sendError(response, { id: message?.id, status, code: rpcCodeOf(problem), problem: problem.toJSON(), meta });
  }
}

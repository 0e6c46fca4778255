import type { IncomingMessage } from 'node:http';
import { isJsonObject } from '../../api/json.ts';
import { Problem, type ProblemDocument } from '../../api/problem.ts';
import { parseJson } from '../../contract/json.ts';
import type { LiveSkill } from '../../invoke/live-skill.ts';
import type { Answer, RequestHeaders } from '../../invoke/request.ts';
import type { Services } from '../services.ts';
import { challengeOf } from './authorization.ts';
import type { Cancellations } from './cancellations.ts';
import { sendError, sendToolResult, signedRequestOf, type Exchange } from './exchange.ts';
import { parseAround } from './json-member.ts';
import { metaOf, withOptions } from './meta.ts';
import { NO_ARGUMENTS, RPC } from './protocol.ts';
import { CALL_SKILL } from './search-tools.ts';
import { toolNameOf } from './tool-names.ts';
import type { Tools } from './tools.ts';

const INPUT = ['input'];

/** What a `tools/call` asks of the pipeline. */
interface Order {
  reference: string;
  headers: RequestHeaders;
  input: Buffer;
  inputPointer: string;
  wrapsOutput?: boolean;
  unknownTool?: boolean;
  /** Thrown inside the pipeline, so that it is recorded like any other refusal. */
  refusal?: unknown;
}

function problemIn({ body }: Answer): ProblemDocument {
  return parseJson(body) as unknown as ProblemDocument;
}

/** Reads arguments of the form `{input, ...}`, which may hold no keys but `others`. */
function unwrap(order: Order, others: readonly string[], form: string): Record<string, unknown> {
  const { rest, member } = parseAround(order.input, INPUT);
  if (!isJsonObject(rest) || Object.keys(rest).some((key) => key !== 'input' && !others.includes(key))) {
    throw new Problem('invalid_input', `the arguments must have the form ${form}`);
  }
  order.input = member ?? NO_ARGUMENTS;
  order.inputPointer += '/input';
  return rest;
}

/** Turns `tools/call` into a call of the pipeline, and its answer into a result. */
export class Calls {
  readonly #services: Services;
  readonly #tools: Tools;
  readonly #cancellations: Cancellations;

  constructor(services: Services, tools: Tools, cancellations: Cancellations) {
    this.#services = services;
    this.#tools = tools;
    this.#cancellations = cancellations;
  }

  async call(exchange: Exchange, name: string): Promise<void> {
    const { response } = exchange;
    const order = this.#orderOf(exchange, name);
    let cancelled = false;
    const answer = await this.#services.pipeline.invoke({
      via: 'mcp',
      reference: order.reference,
      source: response.req.socket.remoteAddress ?? '',
      headers: order.headers,
      receive() {
        if (order.refusal) throw order.refusal;
        const { method, path, body, signature } = signedRequestOf(exchange);
        return { method, path, body, signature, input: order.input };
      },
      onHangUp: (stop) =>
        this.#cancellations.watch(exchange, () => {
          cancelled = true;
          stop();
        }),
    });
    // A cancelled request must get no response, and only a stream can end without one.
    if (cancelled) response.writeHead(200, { 'content-type': 'text/event-stream' }).end();
    else this.#reply(exchange, order, answer);
  }

  /** Leaves the record of a call that was refused before the pipeline could be given its input. */
  record(request: IncomingMessage, name: string, problem: Problem): Promise<Answer> {
    const reference = this.#tools.idOf(name) ?? name;
    const { headers, socket } = request;
    const receive = (): Promise<never> => Promise.reject(problem);
    const source = socket.remoteAddress ?? '';
    return this.#services.pipeline.invoke({ via: 'mcp', reference, source, headers, receive, onHangUp() {} });
  }

  #orderOf(exchange: Exchange, name: string): Order {
    const { response, message, view, modern } = exchange;
    const input = message.arguments;
    const order: Order = { reference: name, headers: response.req.headers, input, inputPointer: '/params/arguments' };
    try {
      order.headers = withOptions(order.headers, message.params._meta);
      if (view.search && name === CALL_SKILL) {
        const form = '{"id": THE ID OF A SKILL, "input": ITS INPUT}';
        const { id } = unwrap(order, ['id'], form);
        if (typeof id !== 'string') throw new Problem('invalid_input', `the arguments must have the form ${form}`);
        this.#aim(exchange, order, id);
        return order;
      }
      order.unknownTool = true;
      const skill = this.#aim(exchange, order, name);
      if (!skill) return order;
      const tool = this.#tools.of(skill, modern);
      order.unknownTool = false;
      order.wrapsOutput = tool.wrapsOutput;
      if (tool.wrapsInput) unwrap(order, [], '{"input": VALUE}');
    } catch (error) {
      order.refusal = error;
    }
    return order;
  }

  #aim({ caller, view }: Exchange, order: Order, name: string): LiveSkill | undefined {
    const skill = this.#tools.find(name, caller, view) ?? this.#services.catalog.find(name);
    order.reference = skill?.id ?? name;
    if (skill && !view.covers(skill.id)) throw new Problem('skill_not_found', `this endpoint does not offer ${name}`);
    return skill;
  }

  #reply(exchange: Exchange, order: Order, answer: Answer): void {
    const { response, message, modern, view } = exchange;
    const meta = metaOf(answer, order.inputPointer);
    const text = answer.body.toString();
    if (answer.status === 200) {
      const wraps = order.wrapsOutput ?? (!modern && !text.trimStart().startsWith('{'));
      return sendToolResult(exchange, text, wraps ? `{"result":${text}}` : text, meta);
    }
    const { id } = message;
    if (answer.status === 401) {
      response.setHeader('www-authenticate', challengeOf(this.#services, response.req));
      return sendError(response, { id, status: 401, code: RPC.refused, problem: problemIn(answer), meta });
    }
    if (answer.status !== 404 || !order.unknownTool) return sendToolResult(exchange, text, undefined, meta);

    const problem = problemIn(answer);
    const nearMatches = ((problem.nearMatches ?? []) as string[]).filter((each) => view.covers(each));
    const names = [...new Set(nearMatches.map(toolNameOf))].join(' or ');
    const detail = `there is no tool ${message.params.name as string}${names && `; did you mean ${names}?`}`;
    sendError(response, {
      id,
      status: 200,
      code: RPC.invalidParams,
      problem: { ...problem, detail, nearMatches },
      meta,
    });
  }
}

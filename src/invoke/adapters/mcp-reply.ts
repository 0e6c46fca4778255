import { mediaTypeOf } from '../../api/endpoint.ts';
import { isJsonObject, type Json, type JsonObject } from '../../api/json.ts';
import { messageOf, Problem } from '../../api/problem.ts';
import { parseJson } from '../../contract/json.ts';
import { memberOf } from '../../contract/values.ts';
import type { Outbound, Reply } from '../connections.ts';
import { isSuccess, problemOf, quoted } from '../reply.ts';
import { ANY_DEPTH, type Link } from './adapter.ts';

const EVENT_ENDS = ['\n\n', '\r\r', '\n\r'];
const INVALID_PARAMS = -32_602;
/** The protocol has no code for it, so this is how the official SDKs word it. */
const NO_SUCH_TOOL = /^(MCP error -\d+: )?(unknown tool\b|tool \S+ (not found|disabled)$)/i;

/** The data of each server-sent event that has any. */
function eventsIn(body: Buffer): string[] {
  const lines = new TextDecoder('utf-8', { fatal: true }).decode(body).split(/\r\n|\r|\n/);
  const events: string[] = [];
  let data = '';
  for (const line of [...lines, '']) {
    if (line.startsWith('data:')) data += `${line.slice('data:'.length)}\n`;
    if (line !== '') continue;
    if (data.trim() !== '') events.push(data);
    data = '';
  }
  return events;
}

function isStream({ headers }: Reply): boolean {
  return mediaTypeOf(headers['content-type']) === 'text/event-stream';
}

function responseIn(reply: Reply, id: number): Json | undefined {
  // The response comes after any notifications, which need not be read.
  for (const text of isStream(reply) ? eventsIn(reply.body).reverse() : [reply.body]) {
    const message = text.length > 0 ? parseJson(text, ANY_DEPTH) : null;
    if (isJsonObject(message) && message.method === undefined && (message.id ?? id) === id) return message;
  }
  return undefined;
}

/** A server should close its stream after the response to request `id`, but need not. Each event is read once. */
export function watchFor(id: number): Outbound['answerLength'] {
  let read = 0;
  return (soFar) => {
    if (!isStream(soFar)) return undefined;
    const unread = soFar.body.subarray(read);
    const whole = Math.max(...EVENT_ENDS.map((end) => unread.lastIndexOf(end))) + 1;
    read += whole;
    try {
      const events = { status: soFar.status, headers: soFar.headers, body: unread.subarray(0, whole) };
      return responseIn(events, id) === undefined ? undefined : read;
    } catch {
      return read; // `resultOf` meets the same fault, and words it.
    }
  };
}

/** What a server's refusal in words stands for: the input's fault, unless the tool itself is gone. */
export function refusalOf(words: string, strike: Link['strike']): Problem {
  const message = quoted(words, strike) || 'the tool reported an error';
  return NO_SUCH_TOOL.test(message)
    ? new Problem('skill_failed', `the MCP server answered: ${message}`, { executed: 'unknown', retryable: false })
    : new Problem('skill_rejected', message, { executed: 'yes' });
}

/** The result of request `id`, from a JSON body or an event stream. Throws the problem that anything else stands for. */
export function resultOf(reply: Reply, id: number, strike: Link['strike']): JsonObject {
  if (!isSuccess(reply)) {
    const problem = problemOf(reply, strike);
    // The transport refuses a request for its headers or its version, which no other input would cure.
    if (problem.code !== 'skill_rejected' || reply.status === 413) throw problem;
    const detail = `the MCP server answered ${reply.status}: ${problem.message}`;
    throw new Problem('skill_failed', detail, { executed: 'unknown', retryable: false });
  }
  let response: Json | undefined;
  try {
    response = responseIn(reply, id);
  } catch (error) {
    const detail = `the answer is no MCP message: ${quoted(messageOf(error), strike)}`;
    throw new Problem('invalid_output', detail, { executed: 'unknown' });
  }
  const [result, error] = [memberOf(response, 'result'), memberOf(response, 'error')];
  if (isJsonObject(result)) return result;
  const words = memberOf(error, 'message');
  if (typeof words !== 'string')
    throw new Problem('skill_failed', 'the MCP server ended its answer without a result', { executed: 'unknown' });
  if (memberOf(error, 'code') === INVALID_PARAMS) throw refusalOf(words, strike);
  throw new Problem('skill_failed', `the MCP server answered: ${quoted(words, strike)}`, { executed: 'unknown' });
}

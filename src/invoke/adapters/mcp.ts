import { HEADER_NAME } from '../../api/endpoint.ts';
import { isJsonObject, type Json, type JsonObject } from '../../api/json.ts';
import { MCP_HEADERS } from '../../api/mcp.ts';
import { Problem } from '../../api/problem.ts';
import { parseJson } from '../../contract/json.ts';
import { memberOf } from '../../contract/values.ts';
import type { Contract } from '../../registry/entry.ts';
import { jsonBytes } from '../input.ts';
import { ANY_DEPTH, takesText, type Adapter, type Link } from './adapter.ts';
import { refusalOf } from './mcp-reply.ts';
import { SessionExpired, type McpRequest } from './mcp-session.ts';
import type { McpSessions } from './mcp-sessions.ts';

const PLAIN_HEADER = /^(?!=\?base64\?)[!-~]([ -~]*[!-~])?$/;

interface Mirror {
  readonly header: string;
  readonly path: readonly string[];
}

/** The fields that a schema marks with `x-mcp-header`, which the server wants in headers too. */
function mirrorsIn(schema: Json, path: readonly string[]): Mirror[] {
  const [name, properties] = [memberOf(schema, 'x-mcp-header'), memberOf(schema, 'properties')];
  if (typeof name === 'string' && HEADER_NAME.test(name)) return [{ header: `mcp-param-${name}`, path }];
  if (!isJsonObject(properties)) return [];
  return Object.entries(properties).flatMap(([field, member]) => mirrorsIn(member, [...path, field]));
}

function headerValue(value: Json): string {
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return PLAIN_HEADER.test(text) ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;
}

/** One tool of an MCP server. */
export class McpAdapter implements Adapter {
  readonly #url: URL;
  readonly #tool: string;
  readonly #sessions: McpSessions;
  readonly #mirrors: readonly Mirror[];
  readonly #takesText: boolean;

  constructor(url: URL, tool: string, { inputSchema, outputSchema }: Contract, sessions: McpSessions) {
    this.#url = url;
    this.#tool = tool;
    this.#sessions = sessions;
    this.#mirrors = mirrorsIn(inputSchema, []);
    this.#takesText = takesText(outputSchema);
  }

  async call(link: Link, input: Buffer): Promise<Buffer> {
    // Only an object ends in a brace, and only whitespace can follow the last one.
    if (input.findLast((byte) => byte > 0x20) !== 0x7d) {
      const message = 'must be an object, as the arguments of an MCP tool are';
      throw new Problem('invalid_input', `the input ${message}`, { errors: [{ pointer: '', message }] });
    }
    const request = { method: 'tools/call', params: { name: this.#tool }, input, mirrored: this.#mirrored(input) };
    const result = await this.#send(link, request).catch((error: unknown) => {
      if (error instanceof SessionExpired) return this.#send(link, request);
      throw error;
    });
    return this.#outputOf(result, link);
  }

  async #send(link: Link, request: McpRequest): Promise<JsonObject> {
    return (await this.#sessions.sessionFor(this.#url, link)).request(link, request);
  }

  #mirrored(input: Buffer): string[] {
    const fields = this.#mirrors.length > 0 ? parseJson(input, ANY_DEPTH) : null;
    const mirrored = this.#mirrors.flatMap(({ header, path }) => {
      const value = path.reduce<Json | undefined>(memberOf, fields) ?? null;
      return value === null ? [] : [header, headerValue(value)];
    });
    return [MCP_HEADERS.name, headerValue(this.#tool), ...mirrored];
  }

  #outputOf({ resultType = 'complete', isError, structuredContent, content }: JsonObject, { strike }: Link): Buffer {
    if (resultType !== 'complete') {
      const detail = 'the tool asks for more than its arguments, which a skill cannot give';
      throw new Problem('skill_failed', detail, { executed: 'unknown', retryable: false });
    }
    const blocks = Array.isArray(content) ? content : [];
    const texts = blocks.map((block) => memberOf(block, 'text')).filter((text) => typeof text === 'string');
    const text = texts.join('\n');
    if (isError === true) throw refusalOf(text, strike);
    // Some servers write null for a member that they mean to leave out.
    const isStructured =
      structuredContent === null ? blocks.length === 0 || text === 'null' : structuredContent !== undefined;
    if (isStructured) return jsonBytes(structuredContent);
    if (!Array.isArray(content)) throw new Problem('invalid_output', 'the result has no content', { executed: 'yes' });
    if (!this.#takesText) return Buffer.from(text);
    return jsonBytes(texts.length === blocks.length ? { text } : { text, content });
  }
}

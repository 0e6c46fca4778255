import type { IncomingHttpHeaders } from 'node:http';
import { isJsonObject, type Json, type JsonObject } from '../../api/json.ts';
import { MCP_HEADERS, MCP_META, STATELESS_MCP } from '../../api/mcp.ts';
import { Problem } from '../../api/problem.ts';
import { parseAround } from './json-member.ts';

export const HANDSHAKE_VERSIONS: readonly string[] = ['2025-11-25', '2025-06-18'];
export const VERSIONS: readonly string[] = [STATELESS_MCP, ...HANDSHAKE_VERSIONS];

const ARGUMENTS = ['params', 'arguments'];
export const NO_ARGUMENTS = Buffer.from('{}');
const NULL = Buffer.from('null');

export const RPC = {
  parseError: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internalError: -32603,
  refused: -32000,
  headerMismatch: -32020,
  unsupportedVersion: -32022,
} as const;

/** A problem for which MCP prescribes the JSON-RPC code and the HTTP status. */
export class RpcProblem extends Problem {
  readonly rpcCode: number;
  readonly httpStatus: number;

  constructor(rpcCode: number, detail: string, httpStatus: number = 400, members?: JsonObject) {
    super('invalid_input', detail, { members });
    this.rpcCode = rpcCode;
    this.httpStatus = httpStatus;
  }
}

export interface Message {
  /** Absent in a notification. */
  readonly id: Json | undefined;
  readonly method: string;
  readonly params: JsonObject;
  /** The text of `params.arguments`, not yet checked; `{}` if there are none. */
  readonly arguments: Buffer;
}

export function readMessage(body: Buffer): Message {
  const { rest, member } = parseAround(body, ARGUMENTS);
  if (!isJsonObject(rest)) throw new RpcProblem(RPC.invalidRequest, 'send one JSON-RPC message, not a batch');
  const { jsonrpc, id, method, params = {} } = rest;
  const badId = id === null || typeof id === 'boolean' || Array.isArray(id) || isJsonObject(id);
  if (jsonrpc !== '2.0' || typeof method !== 'string' || badId || !isJsonObject(params)) {
    const form = '{"jsonrpc": "2.0", "id": TEXT OR NUMBER, "method": TEXT, "params": OBJECT}';
    throw new RpcProblem(RPC.invalidRequest, `a request has the form ${form}`);
  }
  // Clients in Go write an empty map as null.
  return { id, method, params, arguments: !member || member.equals(NULL) ? NO_ARGUMENTS : member };
}

function expectHeader(headers: IncomingHttpHeaders, name: string, expected: Json | undefined): void {
  const sent = headers[name] as string | undefined;
  const encoded = sent?.startsWith('=?') ? /^=\?base64\?(.*)\?=$/.exec(sent)?.[1] : undefined;
  if ((encoded === undefined ? sent : Buffer.from(encoded, 'base64').toString()) === expected) return;
  throw new RpcProblem(RPC.headerMismatch, `the header ${name} must be sent, and must agree with the body`);
}

/** Whether the message is of the revision without a handshake. Throws if it breaks the rules of the one it names. */
export function negotiate({ id, method, params }: Message, headers: IncomingHttpHeaders): boolean {
  const meta = isJsonObject(params._meta) ? params._meta : undefined;
  const claimed = meta?.[MCP_META.protocolVersion];
  const requested = headers[MCP_HEADERS.protocolVersion] as string | undefined;
  if (claimed !== undefined && id !== undefined) expectHeader(headers, MCP_HEADERS.protocolVersion, claimed);
  if (requested === undefined || HANDSHAKE_VERSIONS.includes(requested)) return false;
  if (requested !== STATELESS_MCP) {
    if (method === 'initialize' && claimed === undefined) return false;
    const detail = `this server speaks MCP ${VERSIONS.join(', ')}`;
    throw new RpcProblem(RPC.unsupportedVersion, detail, 400, { supported: [...VERSIONS], requested });
  }
  if (id === undefined) return true;
  if (claimed === undefined || !isJsonObject(meta?.[MCP_META.clientCapabilities])) {
    throw new RpcProblem(
      RPC.invalidParams,
      `params._meta must hold ${MCP_META.protocolVersion} and ${MCP_META.clientCapabilities}`,
    );
  }
  expectHeader(headers, MCP_HEADERS.method, method);
  if (method === 'tools/call') expectHeader(headers, MCP_HEADERS.name, params.name);
  return true;
}

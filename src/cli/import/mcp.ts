import { isIP } from 'node:net';
import type { Effects } from '../../api/contract-fields.ts';
import { isJsonObject, type Json } from '../../api/json.ts';
import { messageOf, Problem } from '../../api/problem.ts';
import { memberOf } from '../../contract/values.ts';
import type { Link } from '../../invoke/adapters/adapter.ts';
import { McpSession } from '../../invoke/adapters/mcp-session.ts';
import type { Stoppable } from '../../invoke/call.ts';
import { Connections } from '../../invoke/connections.ts';
import { Striker } from '../../invoke/redaction.ts';
import { keysIn, readHeaderFlags, webAddress, writableAddress } from './credentials.ts';
import { importAll, type Candidate, type ImportFlags } from './import.ts';
import { withCheckablePatterns } from './patterns.ts';
import { MAX_SOURCE_BYTES, SOURCE_TIMEOUT_MS, textAt } from './source.ts';

const MAX_TOOLS = 50_000;

async function listPages(session: McpSession, link: Link): Promise<Json[]> {
  let all: Json[] = [];
  const cursors = new Set<string>();
  for (let cursor = ''; !cursors.has(cursor) && all.length <= MAX_TOOLS;) {
    cursors.add(cursor);
    const { tools, nextCursor } = await session.request(link, {
      method: 'tools/list',
      params: cursor ? { cursor } : {},
    });
    if (!Array.isArray(tools)) throw new Error('the answer holds no list of tools');
    all = all.concat(tools);
    if (typeof nextCursor !== 'string' || nextCursor === '') return all;
    cursor = nextCursor;
  }
  throw new Error('the list does not end');
}

/** Goes through the gateway's own client, so that a server which can be imported can also be called. */
async function listTools(url: URL, sent: readonly [string, string][]): Promise<Json[]> {
  const connections = new Connections({
    connectTimeoutMs: SOURCE_TIMEOUT_MS,
    lifetimeMs: SOURCE_TIMEOUT_MS,
    maxBodyBytes: MAX_SOURCE_BYTES,
  });
  const call: { stopped: Problem | undefined } & Pick<Stoppable, 'onStop'> = { stopped: undefined, onStop: undefined };
  const timer = setTimeout(() => {
    call.stopped = new Problem('timeout', `it took over ${SOURCE_TIMEOUT_MS / 1000} seconds`);
    call.onStop?.(call.stopped);
  }, SOURCE_TIMEOUT_MS);
  const striker = new Striker(keysIn(sent));
  const headers = sent.flat();
  const link: Link = {
    call,
    agent: undefined,
    headers,
    send: (method, path, own, body, answerLength) =>
      connections.send({ origin: url.origin, method, path, headers: headers.concat(own), body, answerLength }, call),
    strike: (text) => striker.text(text),
  };
  try {
    const session = await McpSession.open(url, link);
    return await listPages(session, link).finally(() => session.end(link));
  } catch (error) {
    const reason = messageOf(error).replace('the skill', 'it');
    const remedy = /answered 40[13]/.test(reason) ? '; pass a credential with --header' : '';
    throw new Error(`the tools of ${url.origin} cannot be listed: ${reason}${remedy}`, { cause: error });
  } finally {
    clearTimeout(timer);
    connections.close();
  }
}

/** A tool that says nothing, or contradicts itself, is a write. */
function effectsOf(annotations: Json | undefined): Effects {
  const says = (hint: string): boolean => memberOf(annotations, hint) === true;
  if (says('readOnlyHint')) return says('destructiveHint') ? 'write' : 'none';
  return says('idempotentHint') ? 'idempotent' : 'write';
}

function candidateOf(tool: Json, index: number, url: string): Candidate {
  const name = textAt(tool, 'name');
  return {
    label: name ?? '',
    key: name ?? `tool ${index + 1}`,
    draft() {
      if (name === undefined || !isJsonObject(tool)) throw new Error('it has no name');
      if (!isJsonObject(tool.inputSchema)) throw new Error('its inputSchema is not an object');
      if (textAt(tool.execution, 'taskSupport') === 'required') throw new Error('it can only be run as a task');
      const title = textAt(tool, 'title') ?? textAt(tool.annotations, 'title');
      const omissions = new Set<string>();
      return {
        description: textAt(tool, 'description') ?? title ?? name,
        fields: {
          ...(title && { displayName: title.slice(0, 253).toWellFormed() }),
          effects: effectsOf(tool.annotations),
        },
        omissions,
        inputSchema: withCheckablePatterns(tool.inputSchema, omissions),
        outputSchema: withCheckablePatterns(tool.outputSchema ?? {}, omissions),
        endpoint: { url, mcp: { tool: name } },
        credentials: [],
      };
    },
  };
}

/** `mcp.example.com` and `example.team.svc` both give `example`. */
function titleOf({ hostname }: URL): string {
  const isNamed = !isIP(hostname) && !hostname.startsWith('[') && hostname !== 'localhost';
  return (isNamed && hostname.split('.').find((label) => !['mcp', 'api', 'www'].includes(label))) || 'mcp';
}

export async function importMcp(address: string, flags: ImportFlags): Promise<void> {
  const url = webAddress(address, "the server's address");
  const endpoint = flags.endpoint
    ? webAddress(flags.endpoint, '--endpoint').href
    : writableAddress(url, "the server's address");
  const tools = await listTools(url, readHeaderFlags(flags.header).sent);
  await importAll(
    titleOf(new URL(endpoint)),
    tools.map((tool, index) => candidateOf(tool, index, endpoint)),
    flags,
  );
}

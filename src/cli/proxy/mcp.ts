import { isJsonObject, type Json, type JsonObject } from '../../api/json.ts';
import { HEADERS } from '../../api/names.ts';
import { jsonEqual } from '../../contract/canonical.ts';
import { memberOf } from '../../contract/values.ts';
import { memberText } from '../../gateway/mcp/json-member.ts';
import { META, withOptions } from '../../gateway/mcp/meta.ts';
import { NO_ARGUMENTS, readMessage, type Message } from '../../gateway/mcp/protocol.ts';
import { CALL_SKILL, DESCRIBE_SKILL, FIND_SKILLS } from '../../gateway/mcp/search-tools.ts';
import { toolNameOf } from '../../gateway/mcp/tool-names.ts';
import type { Claims } from '../../ledger/receipt.ts';
import { badReceipt, expectClaim, expectSkill, type Calls } from '../../sdk/calls.ts';
import type { Outgoing, Reply } from '../../sdk/transport.ts';
import { jsonOf } from '../caller/connection.ts';

interface ToolResult {
  readonly content: readonly { readonly type: string; readonly text: string }[];
  readonly structuredContent?: Json;
  readonly isError?: boolean;
  readonly _meta?: Readonly<Record<string, string | undefined>>;
}

/** What cannot be read is sent on all the same, for the gateway to refuse and record. */
function messageIn(body: Buffer): Message | undefined {
  try {
    return readMessage(body);
  } catch {
    return undefined;
  }
}

function callsSkill({ method, params: { name } }: Message): boolean {
  return method === 'tools/call' && name !== FIND_SKILLS && name !== DESCRIBE_SKILL;
}

/** The answer says where the input is, but is believed only where that leaves no argument unsigned. */
function inputOf({ params, arguments: sent }: Message, pointer: string | undefined): Buffer {
  if (pointer !== '/params/arguments/input') return sent;
  const others = Object.keys(jsonOf<JsonObject>({ body: sent })).filter((key) => key !== 'input');
  if (others.some((key) => key !== 'id' || params.name !== CALL_SKILL)) return sent;
  return memberText(sent, ['input']) ?? NO_ARGUMENTS;
}

function expectTool(claims: Claims, { params, arguments: sent }: Message, headers: Outgoing['headers']): void {
  const asked = (params.name === CALL_SKILL ? memberOf(jsonOf({ body: sent }), 'id') : params.name) as string;
  if (toolNameOf(claims.skill ?? '') === asked) return;
  // The gateway records the id that it resolved, so a major version or a family is met by any release of it.
  const isKeyed = Boolean(withOptions(headers ?? {}, params._meta)[HEADERS.idempotencyKey]);
  expectSkill(claims, asked, isKeyed || !asked.includes('.'));
}

async function checkResult(calls: Calls, message: Message, result: ToolResult, { headers }: Outgoing): Promise<void> {
  const { content, structuredContent, isError, _meta: meta = {} } = result;
  const receipt = meta[META.receipt];
  if (isError === true && receipt === undefined) return;
  if (receipt === undefined) throw new Error('there is none');
  if (content.length !== 1 || content[0]?.type !== 'text') throw new Error('the content is not one text');
  const output = Buffer.from(content[0].text);
  const value = jsonOf<Json>({ body: output });

  const claims = await calls.keys.verify(
    receipt,
    isError === true ? {} : { input: inputOf(message, meta[META.input]), output },
  );
  expectClaim('invocation', claims.id, meta[META.invocationId]);
  if (isError === true) return expectClaim('outcome', claims.outcome, (memberOf(value, 'code') ?? 'dry_run') as string);
  expectClaim('outcome', claims.outcome, 'ok');
  expectClaim('answering skill', claims.servedBy ?? claims.skill, meta[META.servedBy]);
  expectTool(claims, message, headers);
  if (
    structuredContent === undefined ||
    ![value, { result: value }].some((form) => jsonEqual(form, structuredContent))
  ) {
    throw new Error('the structured content is not the output that was signed');
  }
}

/** Passes one MCP message on. A tool's result comes back only if its receipt proves it. */
export async function relayMcp(calls: Calls, path: string, outgoing: Outgoing & { body: Buffer }): Promise<Reply> {
  const message = messageIn(outgoing.body);
  if (message && callsSkill(message)) await calls.keys.prepare();
  const reply = await calls.transport.send(path, outgoing);
  // An accepted notification and a cancelled call have no body.
  if (reply.status >= 300 || reply.body.length === 0) return reply;
  try {
    const answer = jsonOf<Json>(reply);
    // Clients match answers by id alone, so an answer to one request could pass for that of a call.
    if (!isJsonObject(answer) || message?.id === undefined || !jsonEqual(message.id, answer.id ?? null)) {
      throw new Error('it answers another request');
    }
    if (callsSkill(message) && 'result' in answer) {
      await checkResult(calls, message, answer.result as unknown as ToolResult, outgoing);
    }
    return reply;
  } catch (cause) {
    throw badReceipt(cause);
  }
}

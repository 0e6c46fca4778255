import { isJsonObject, type Json } from '../api/json.ts';
import { Problem } from '../api/problem.ts';
import { parseJson } from '../contract/json.ts';
import type { Reply } from './connections.ts';

const MAX_MESSAGE_LENGTH = 2000;
const MAX_ERROR_BODY_BYTES = 65_536;
const MESSAGE_KEYS = ['message', 'detail', 'msg', 'error', 'errors', 'title'];

/** These say that the gateway may not call the skill or called it wrongly, which no other input would cure. */
const MISCONFIGURED = new Set([401, 403, 405, 407]);

function messageIn(value: Json | undefined): string | undefined {
  if (typeof value === 'string') return value || undefined;
  if (Array.isArray(value)) return value.flatMap((item) => messageIn(item) ?? []).join('; ') || undefined;
  if (!isJsonObject(value)) return undefined;
  return MESSAGE_KEYS.map((key) => messageIn(value[key])).find((message) => message !== undefined);
}

/** The message that a skill put in a JSON error body on purpose, unlike a framework's page or a stack trace. */
function statedMessage(body: Buffer): string | undefined {
  if (body.length > MAX_ERROR_BODY_BYTES) return undefined;
  try {
    return messageIn(parseJson(body));
  } catch {
    return undefined;
  }
}

function classify(
  status: number,
  stated: string | undefined,
  pathIsInput: boolean,
): 'skill_rejected' | 'skill_unavailable' | 'timeout' | 'skill_failed' {
  if (status === 429 || status === 503) return 'skill_unavailable';
  if (status === 408 || status === 504) return 'timeout';
  const noSuchRoute = status === 404 && !pathIsInput && (stated === undefined || /^not found$/i.test(stated));
  return status >= 400 && status < 500 && !noSuchRoute && !MISCONFIGURED.has(status)
    ? 'skill_rejected'
    : 'skill_failed';
}

export function isSuccess({ status }: Reply): boolean {
  return status >= 200 && status < 300;
}

/** Cuts a skill's own words to a length that suits a problem. `strike` runs first, since a cut secret would not match. */
export function quoted(message: string, strike: (text: string) => string): string {
  return strike(message).trim().slice(0, MAX_MESSAGE_LENGTH).toWellFormed();
}

/** The problem that a reply other than 2xx stands for. Where the input chose the path, any 404 is about the input. */
export function problemOf(
  { status, body }: Reply,
  strike: (text: string) => string,
  pathIsInput: boolean = false,
): Problem {
  const stated = statedMessage(body);
  const code = classify(status, stated, pathIsInput);
  if (code === 'skill_rejected') {
    const message = quoted(stated ?? body.toString('utf8', 0, MAX_ERROR_BODY_BYTES), strike);
    return new Problem(code, message || `the skill answered ${status}`, { executed: 'yes' });
  }
  const said = stated === undefined ? '' : `: ${quoted(stated, strike)}`;
  // Even a 429 or 503 may come from a proxy, or from a provider after half the work was done.
  return new Problem(code, `the skill answered ${status}${said}`, {
    executed: 'unknown',
    retryable: status >= 500 || code !== 'skill_failed',
  });
}

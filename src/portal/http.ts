import type { ProblemDocument } from '../api/problem.ts';
import { parseJson } from '../contract/json.ts';
import { currentToken, setSession } from './session.ts';

/** Deeper than any payload, with the record around it. */
const MAX_DEPTH = 1100;

export class RequestError extends Error {
  /** Absent if the gateway gave no answer. */
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

export function parse<T>(source: string | Uint8Array): T {
  return parseJson(source, MAX_DEPTH) as T;
}

/** Resolves to any answer, a problem included. */
export async function send(path: string, init: RequestInit = {}, token: string = currentToken()): Promise<Response> {
  const headers = new Headers(init.headers);
  headers.set('authorization', `Bearer ${token}`);
  try {
    return await fetch(path, { ...init, headers, cache: 'no-store' });
  } catch {
    throw new RequestError('The gateway did not answer. Check your connection.');
  }
}

export async function request<T>(path: string, init?: RequestInit, token?: string): Promise<T> {
  const response = await send(path, init, token);
  const text = await response.text();
  if (response.ok) return parse<T>(text);
  const detail = problemIn(response, text)?.detail ?? `The server answered with status ${response.status}.`;
  if (response.status === 401) setSession({ ended: detail });
  throw new RequestError(detail, response.status);
}

/** An error page from a proxy in between holds none. */
export function problemIn(response: Response, text: string): ProblemDocument | undefined {
  return response.headers.get('content-type')?.includes('problem+json') ? parse<ProblemDocument>(text) : undefined;
}

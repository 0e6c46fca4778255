export interface Outbound {
  readonly origin: string;
  readonly method: string;
  readonly path: string;
  /** Names and values in turn. */
  readonly headers: readonly string[];
  readonly body: Buffer | undefined;
  /** For a body that may never end. Asked now and then, it gives the length of the part that answers, once that is in. */
  readonly answerLength?: (soFar: Reply) => number | undefined;
}

export interface Reply {
  readonly status: number;
  /** By lower-case name. Of a repeated header, the last. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  readonly body: Buffer;
}

/** What a response's head says of its body and its connection. */
export interface Head {
  readonly text: string;
  readonly status: number;
  readonly length: number | 'chunked' | 'until-close';
  readonly keepAlive: boolean;
  /** How long the server says that it keeps an idle connection. */
  readonly idleSeconds: number | undefined;
}

const PATH = /^\/[!-~]*$/;
const UNSAFE_IN_HEADER = /[^\t -~]/;
const RESPONSE_HEAD = /^HTTP\/1\.[01] [1-5]\d\d(?: [^\r\n]*)?(?:\r\n[\w!#$%&'*+.^`|~-]+:[^\r\n]*)*$/;
const FRAMING = /\r\n(content-length|transfer-encoding|connection|keep-alive):([^\r]*)/g;

export function requestHead({ method, path, headers, body }: Outbound, host: string): string {
  if (!PATH.test(path)) throw new Error('a request path holds a character that HTTP does not allow');
  let head = `${method} ${path} HTTP/1.1\r\nhost: ${host}\r\n`;
  for (let index = 0; index < headers.length; index += 2) {
    const value = headers[index + 1] as string;
    if (UNSAFE_IN_HEADER.test(value)) throw new Error(`the header ${headers[index]} is not one line of ASCII`);
    head += `${headers[index]}: ${value}\r\n`;
  }
  return body || method !== 'GET' ? `${head}content-length: ${body?.length ?? 0}\r\n\r\n` : `${head}\r\n`;
}

function lengthOf(name: string, value: string): Head['length'] {
  if (name === 'content-length' && /^\d{1,15}$/.test(value)) return Number(value);
  if (name === 'transfer-encoding' && value === 'chunked') return value;
  throw new Error(`its ${name} is not supported`);
}

/** Refuses whatever two readers could frame in two ways, so that no answer can spill into the next call's. */
export function parseHead(text: string): Head {
  if (!RESPONSE_HEAD.test(text)) throw new Error('its head is not HTTP/1.1');
  const status = Number(text.slice(9, 12));
  const lower = text.toLowerCase();
  let length: Head['length'] | undefined;
  let keepAlive = text[7] === '1';
  let idleSeconds: number | undefined;
  FRAMING.lastIndex = 0;
  for (let match; (match = FRAMING.exec(lower));) {
    const name = match[1] as string;
    const value = (match[2] as string).trim();
    if (name === 'connection') keepAlive &&= !value.includes('close');
    else if (name === 'keep-alive') idleSeconds = Number(/timeout=(\d+)/.exec(value)?.[1]) || undefined;
    else if (length === undefined) length = lengthOf(name, value);
    else throw new Error('it states its length twice');
  }
  if (status < 200 || status === 204 || status === 304) length = 0;
  return { text, status, length: length ?? 'until-close', keepAlive: keepAlive && length !== undefined, idleSeconds };
}

export class Response implements Reply {
  readonly head: Head;
  readonly status: number;
  readonly body: Buffer;

  constructor(head: Head, body: Buffer) {
    this.head = head;
    this.status = head.status;
    this.body = body;
  }

  /** Parsed on demand, since most calls read none. */
  get headers(): Reply['headers'] {
    const lines = this.head.text.matchAll(/\r\n([^:]+):([^\r]*)/g);
    return Object.fromEntries(lines.map(([, name = '', value = '']) => [name.toLowerCase(), value.trim()]));
  }
}

import { readFile } from 'node:fs/promises';
import { messageOf } from '../api/problem.ts';
import { SkillgateError } from './errors.ts';

export interface TokenOptions {
  /** The bearer token, or a function that is asked for it before each request. */
  readonly token?: string | (() => string | Promise<string>);
  /** A file that holds the token, such as a projected volume. Changes to it are picked up. */
  readonly tokenFile?: string;
}

const REREAD_MS = 1000;
/** RFC 6750's `b64token`. */
const BEARER = /^[\w.~+/-]+=*$/;

function refusal(message: string, cause?: unknown): SkillgateError {
  return new SkillgateError('unauthenticated', message, { executed: 'no', retryable: false, cause });
}

function cleaned(text: string, source: string): string {
  const token = text.trim();
  if (BEARER.test(token)) return token;
  throw refusal(token === '' ? `${source} is empty` : `${source} must hold one bearer token and nothing else`);
}

export class TokenSource {
  readonly #options: TokenOptions;
  #held: { readonly token: string; readonly at: number } | undefined;

  constructor(options: TokenOptions) {
    if (options.token !== undefined && options.tokenFile !== undefined) {
      throw new TypeError('give a token or a token file, not both');
    }
    this.#options = options;
  }

  async current(): Promise<string | undefined> {
    const { token, tokenFile } = this.#options;
    if (token !== undefined) return cleaned(typeof token === 'string' ? token : await token(), 'the token');
    if (tokenFile === undefined) return undefined;
    if (this.#held && performance.now() - this.#held.at < REREAD_MS) return this.#held.token;
    return this.#read(tokenFile);
  }

  /** After a refusal: the token that the file holds now, if that is another one. */
  async successorOf(refused: string | undefined): Promise<string | undefined> {
    const { tokenFile } = this.#options;
    const token = tokenFile && (await this.#read(tokenFile));
    return token === refused ? undefined : token;
  }

  async #read(file: string): Promise<string> {
    let token: string;
    try {
      token = cleaned(await readFile(file, 'utf8'), 'it');
    } catch (error) {
      if (!this.#held) throw refusal(`cannot use the token file ${file}: ${messageOf(error)}`, error);
      // A file that is being rewritten is empty or missing for a moment.
      ({ token } = this.#held);
    }
    this.#held = { token, at: performance.now() };
    return token;
  }
}

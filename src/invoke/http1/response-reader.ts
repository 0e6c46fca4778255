import { Problem } from '../../api/problem.ts';
import { parseHead, Response, type Head } from './messages.ts';

const MAX_TEXT_BYTES = 64 * 1024;
const EMPTY: Buffer = Buffer.alloc(0);
const CRLF = Buffer.from('\r\n');
const BLANK_LINE = Buffer.from('\r\n\r\n');
const CHUNK_SIZE = /^([\da-f]{1,12})[ \t]*(?:;[^\r\n]*)?$/i;

type Expecting = 'head' | 'body' | 'chunk-size' | 'chunk-end' | 'trailer' | 'nothing';

/** Reads one HTTP/1.1 response from bytes that arrive in any pieces. Throws if they are malformed or too many. */
export class ResponseReader {
  /** Bytes came after the end of the response, so the connection cannot be trusted with another. */
  overran: boolean = false;

  readonly #maxBodyBytes: number;
  #expecting: Expecting = 'head';
  #head: Head | undefined;
  /** The start of a head or a line whose end has not come yet. */
  #unfinished = EMPTY;
  #body = EMPTY;
  #size = 0;
  /** Of the body, or of the current chunk. */
  #remaining = 0;

  constructor(maxBodyBytes: number) {
    this.#maxBodyBytes = maxBodyBytes;
  }

  /** Keeps no reference to `piece`. Returns the response once it is whole. */
  read(piece: Buffer): Response | undefined {
    const bytes = this.#unfinished.length > 0 ? Buffer.concat([this.#unfinished, piece]) : piece;
    this.#unfinished = EMPTY;
    let at = 0;
    while (at < bytes.length && this.#expecting !== 'nothing') {
      at = this.#expecting === 'body' ? this.#readBody(bytes, at) : this.#readText(bytes, at);
    }
    this.overran = at < bytes.length;
    return this.#expecting === 'nothing' ? this.#response() : undefined;
  }

  /** The response, if the end of the connection is what ends it. */
  end(): Response | undefined {
    return this.#head?.length === 'until-close' ? this.#response() : undefined;
  }

  /** What has come so far, once the head has. */
  soFar(): Response | undefined {
    return this.#head && this.#response();
  }

  #response(): Response {
    const body = this.#size === this.#body.length ? this.#body : this.#body.subarray(0, this.#size);
    return new Response(this.#head as Head, body);
  }

  #readText(bytes: Buffer, at: number): number {
    const terminator = this.#expecting === 'head' ? BLANK_LINE : CRLF;
    const end = bytes.indexOf(terminator, at);
    if ((end < 0 ? bytes.length : end) - at > MAX_TEXT_BYTES) throw new Error('its headers are too long');
    if (end < 0) {
      this.#unfinished = Buffer.from(bytes.subarray(at));
      return bytes.length;
    }
    const text = bytes.toString('latin1', at, end);
    this.#expecting = this.#expecting === 'head' ? this.#afterHead(parseHead(text)) : this.#afterLine(text);
    return end + terminator.length;
  }

  #afterHead(head: Head): Expecting {
    if (head.status === 101) throw new Error('it switches protocols');
    if (head.status < 200) return 'head';
    this.#head = head;
    if (head.length === 'chunked') return 'chunk-size';
    this.#remaining = head.length === 'until-close' ? Infinity : head.length;
    if (head.length !== 'until-close') this.#reserve(head.length);
    return head.length === 0 ? 'nothing' : 'body';
  }

  #afterLine(line: string): Expecting {
    if (this.#expecting === 'trailer') return line === '' ? 'nothing' : 'trailer';
    if (this.#expecting === 'chunk-end') {
      if (line !== '') throw new Error('a chunk is longer than it says');
      return 'chunk-size';
    }
    const digits = CHUNK_SIZE.exec(line)?.[1];
    if (digits === undefined) throw new Error('a chunk has no size');
    this.#remaining = Number.parseInt(digits, 16);
    return this.#remaining === 0 ? 'trailer' : 'body';
  }

  #readBody(bytes: Buffer, at: number): number {
    const count = Math.min(this.#remaining, bytes.length - at);
    this.#reserve(this.#size + count);
    this.#size += bytes.copy(this.#body, this.#size, at, at + count);
    this.#remaining -= count;
    if (this.#remaining === 0) this.#expecting = this.#head?.length === 'chunked' ? 'chunk-end' : 'nothing';
    return at + count;
  }

  #reserve(size: number): void {
    if (size <= this.#body.length) return;
    if (size > this.#maxBodyBytes) {
      const detail = `the output is larger than the limit of ${this.#maxBodyBytes} bytes`;
      throw new Problem('invalid_output', detail, { executed: 'yes' });
    }
    const larger = Buffer.allocUnsafe(Math.min(Math.max(size, 2 * this.#body.length), this.#maxBodyBytes));
    if (this.#size > 0) this.#body.copy(larger, 0, 0, this.#size);
    this.#body = larger;
  }
}

import { quote } from './wording.ts';

/** Names the cause and the place, and never quotes a value: it may be a secret. */
export class JsonError extends Error {
  constructor(cause: string, text: string, offset: number) {
    let line = 1;
    let lineStart = 0;
    for (let end = text.indexOf('\n'); end !== -1 && end < offset; end = text.indexOf('\n', lineStart)) {
      line++;
      lineStart = end + 1;
    }
    super(`${cause} at line ${line}, column ${offset - lineStart + 1}`);
  }
}

const BACKSLASH = 0x5c;
const SPACE = /[ \t\r\n]*/y;
const SCALAR = /(?:true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?)(?![\w.])/y;
const NOT_FINITE = /NaN|-?Infinity/y;
const ESCAPE_OR_CONTROL = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})|(\\|[^ -\uffff])/g;

/** The offset of the quote that closes the string opened at `start`, or the text's length. */
export function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end !== -1; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((end - before) % 2 === 1) return end;
  }
  return text.length;
}

/** Finds the first fault in text known to have one. `JSON.parse` misses duplicates, and its messages quote the text. */
export class FaultFinder {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  raise(): never {
    this.#value();
    this.#match(SPACE);
    this.#fail('Unexpected text after the value');
  }

  #value(): void {
    if (this.#take('{')) return this.#members();
    if (this.#take('[')) return this.#items();
    if (this.#text[this.#at] === '"') this.#string();
    else if (!this.#match(SCALAR)) {
      const at = this.#at;
      this.#fail(this.#match(NOT_FINITE) ? 'A number must be finite' : 'Expected a value', at);
    }
  }

  #members(): void {
    if (this.#take('}')) return;
    const keys = new Set<string>();
    do {
      this.#match(SPACE);
      const at = this.#at;
      if (this.#text[at] !== '"') this.#fail('Expected a key in double quotes');
      const key = JSON.parse(this.#string()) as string;
      if (keys.has(key)) this.#fail(`Duplicate key ${quote(key)}`, at);
      keys.add(key);
      if (!this.#take(':')) this.#fail('Expected ":"');
      this.#value();
    } while (this.#take(','));
    if (!this.#take('}')) this.#fail('Expected "," or "}"');
  }

  #items(): void {
    if (this.#take(']')) return;
    do this.#value();
    while (this.#take(','));
    if (!this.#take(']')) this.#fail('Expected "," or "]"');
  }

  #string(): string {
    const start = this.#at;
    const end = endOfString(this.#text, start);
    if (end === this.#text.length) this.#fail('Unclosed string');
    const literal = this.#text.slice(start, end + 1);
    ESCAPE_OR_CONTROL.lastIndex = 0;
    for (let found; (found = ESCAPE_OR_CONTROL.exec(literal));) {
      if (found[1])
        this.#fail(found[1] === '\\' ? 'Invalid escape' : 'Unescaped control character', start + found.index);
    }
    this.#at = end + 1;
    return literal;
  }

  #take(character: string): boolean {
    if (this.#text.charCodeAt(this.#at) <= 0x20) this.#match(SPACE);
    if (this.#text[this.#at] !== character) return false;
    this.#at++;
    return true;
  }

  #match(pattern: RegExp): boolean {
    pattern.lastIndex = this.#at;
    if (!pattern.test(this.#text)) return false;
    this.#at = pattern.lastIndex;
    return true;
  }

  #fail(cause: string, at: number = this.#at): never {
    throw new JsonError(at < this.#text.length ? cause : `${cause}, but the text ends`, this.#text, at);
  }
}

export function utf8Fault(bytes: Uint8Array): JsonError {
  const repaired = Buffer.from(new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes));
  const offset = repaired.findIndex((byte, index) => byte !== bytes[index]);
  const before = new TextDecoder().decode(bytes.subarray(0, offset), { stream: true });
  return new JsonError('Invalid UTF-8', before, before.length);
}

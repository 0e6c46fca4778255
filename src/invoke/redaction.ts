import { isExactNumber, isJsonObject, type Json } from '../api/json.ts';

const REDACTED = '[redacted]';

/** Past this many secrets in one call, searching for each would cost too much, and all text is struck instead. */
const MAX_SECRETS = 256;

function* textsIn(value: Json): Generator<string> {
  if (typeof value === 'string') {
    if (value === '') return;
    // An error message may quote the value as JSON or as part of a URL.
    yield* [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value.toWellFormed())];
  } else if (typeof value === 'number' || isExactNumber(value)) yield JSON.stringify(value);
  else if (typeof value === 'object' && value !== null) for (const item of Object.values(value)) yield* textsIn(item);
}

/** Strikes known secret values wherever they turn up, also in fields that no schema marks. */
export class Striker {
  readonly #secrets: readonly string[];

  constructor(secrets: readonly Json[]) {
    this.#secrets = [...new Set(textsIn([...secrets]))].sort((a, b) => b.length - a.length);
  }

  text(text: string): string {
    if (this.#secrets.length > MAX_SECRETS) return REDACTED;
    // Splitting keeps later secrets from matching inside the marker.
    const pieces = this.#secrets.reduce((parts, secret) => parts.flatMap((part) => part.split(secret)), [text]);
    return pieces.join(REDACTED);
  }

  value(value: Json): Json {
    if (typeof value === 'string') return value === REDACTED ? value : this.text(value);
    if (Array.isArray(value)) return value.map((item) => this.value(item));
    if (isJsonObject(value)) {
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [this.#key(key), this.value(item)]));
    }
    const digits = JSON.stringify(value);
    return value === null || typeof value === 'boolean' || this.text(digits) === digits ? value : REDACTED;
  }

  #key(key: string): string {
    return this.#secrets.includes(key) ? REDACTED : key;
  }
}

import { HEADER_NAME } from '../../api/endpoint.ts';
import { HEADER_VALUE } from '../../invoke/adapters/adapter.ts';

/** Many documents declare a credential as an ordinary parameter, and only its name gives it away. */
export const CREDENTIAL_NAME =
  /^(authorization|cookie)$|(api[-_]?key|secret|password|(access|auth|api|private)[-_]?token)$/i;

/** A header that the gateway reads from a Secret. Its value is never part of an import's result. */
export interface Credential {
  readonly header: string;
  readonly key: string;
  /** What the value looks like, for whoever makes the Secret. */
  readonly form: string;
}

export function credentialFor(header: string, label: string = header, form: string = 'VALUE'): Credential {
  return { header, key: label.toLowerCase().replaceAll(/[^\w-]/g, '-'), form };
}

/** Reads `--header` flags. Messages quote none of them, as they may be secret. */
export function readHeaderFlags(flags: readonly string[] = []): {
  credentials: Credential[];
  sent: [string, string][];
} {
  const headers = flags.map((flag): [string, string] => {
    const [name = '', ...rest] = flag.split(':');
    const value = rest.join(':').trim();
    if (HEADER_NAME.test(name) && HEADER_VALUE.test(value)) return [name, value];
    throw new Error('write --header as "Name: value" in ASCII, or as just the name');
  });
  return {
    credentials: headers.map(([name]) => credentialFor(name)),
    sent: headers.filter(([, value]) => value !== ''),
  };
}

/** What must not be repeated of these headers. A server may quote `Bearer KEY` as just the key. */
export function keysIn(sent: readonly [string, string][]): string[] {
  return sent.map(([, value]) => value.replace(/^\S+ /, ''));
}

export function webAddress(text: string, what: string): URL {
  const url = URL.parse(text);
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') throw new Error(`${what} must be an http or https URL`);
  if (url.username || url.password) throw new Error(`${what} must hold no credentials: pass them with --header`);
  url.hash = '';
  return url;
}

/** An address that was not given for the purpose is written only without a query, where keys are often kept. */
export function writableAddress(url: URL, what: string): string {
  if (url.search === '') return url.href;
  throw new Error(`${what} has a query, which may hold a credential: say with --endpoint what to write`);
}

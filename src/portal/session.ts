import { useLayoutEffect, useState } from 'preact/hooks';

/** In session storage, so that the token ends with the tab and is never sent unasked, as a cookie would be. */
const KEY = 'skillgate.token';

export interface Session {
  readonly token?: string;
  /** Why the gateway ended the last session. */
  readonly ended?: string;
}

let session: Session = { token: sessionStorage.getItem(KEY) ?? undefined };
const listeners = new Set<(session: Session) => void>();

export function currentToken(): string {
  return session.token ?? '';
}

export function setSession(next: Session): void {
  session = next;
  if (next.token) sessionStorage.setItem(KEY, next.token);
  else sessionStorage.removeItem(KEY);
  for (const listener of listeners) listener(next);
}

export function useSession(): Session {
  const [value, setValue] = useState(session);
  useLayoutEffect(() => {
    listeners.add(setValue);
    return () => void listeners.delete(setValue);
  }, []);
  return value;
}

/** For display only: the gateway has verified the token, and this does not. */
export function subjectOf(token: string): string {
  const claims = Uint8Array.fromBase64(token.split('.')[1] ?? '', { alphabet: 'base64url' });
  return (JSON.parse(new TextDecoder().decode(claims)) as { sub: string }).sub;
}

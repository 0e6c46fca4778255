import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../api/problem.ts';
import { sentence } from './format.ts';
import { request } from './http.ts';
import { useTitle } from './parts/layout.tsx';
import { setSession } from './session.ts';

const JWT = /^[\w-]+\.[\w-]+\.[\w-]+$/;

export function SignIn({ refusal }: { refusal?: string }): VNode {
  const [text, setText] = useState('');
  const [error, setError] = useState(refusal);
  useTitle('Sign in');

  async function submit(event: Event): Promise<void> {
    event.preventDefault();
    const token = text.trim().replace(/^Bearer\s+/i, '');
    if (!JWT.test(token)) return setError('That is not a token: a token has three parts, joined by dots.');
    try {
      await request('skills?limit=1', {}, token);
      setSession({ token });
    } catch (reason) {
      setError(messageOf(reason));
    }
  }

  return (
    <main class="sign-in">
      <form class="card stack" onSubmit={(event) => void submit(event)}>
        <img src="docs/logo.svg" alt="" />
        <div>
          <h1>Sign in to Skillgate</h1>
          <p class="muted">You see the skills and records that your token may see. It stays in this tab.</p>
        </div>
        <label>
          Token
          <input
            type="password"
            autocomplete="off"
            autofocus
            required
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
        </label>
        {error && (
          <p class="notice bad" role="alert">
            {sentence(error)}
          </p>
        )}
        <button class="primary">Sign in</button>
        <p class="muted fine">
          <code>skillgate dev</code> prints a token when it starts. In a cluster, use one from your identity provider,
          or <code>kubectl create token NAME --audience skillgate</code>.
        </p>
      </form>
    </main>
  );
}

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { HEADERS } from '../../api/names.ts';
import { messageOf, type ProblemDocument } from '../../api/problem.ts';
import { shellQuote } from '../../api/shell.ts';
import { duration, pretty } from '../format.ts';
import { parse, problemIn, send } from '../http.ts';
import { Badge, toneOf } from '../parts/badges.tsx';
import { Code } from '../parts/code.tsx';
import { Card } from '../parts/layout.tsx';
import { address, link } from '../route.ts';
import { blankOf } from './schema-fields.ts';
import type { Skill } from './skill.ts';

interface Reply {
  readonly status: number;
  readonly body: string;
  readonly problem: ProblemDocument | undefined;
  readonly invocation: string | null;
  readonly ms: number;
}

/** The text goes out exactly as it was typed, and the gateway alone judges it. */
async function invoke(path: string, input: string, dryRun: boolean): Promise<Reply> {
  const began = performance.now();
  const headers = { 'content-type': 'application/json', ...(dryRun && { [HEADERS.dryRun]: 'true' }) };
  const response = await send(path, { method: 'POST', headers, body: input });
  const text = await response.text();
  const problem = problemIn(response, text);
  const body = response.ok || problem ? pretty(parse(text)) : text;
  const invocation = response.headers.get(HEADERS.invocationId);
  return { status: response.status, body, problem, invocation, ms: performance.now() - began };
}

function curlLine(path: string, input: string): string {
  const url = shellQuote(new URL(path, location.href).href);
  // A JSON string cannot hold a line break, so joining the lines changes no value.
  const body = shellQuote(input.replaceAll(/\n[ \t]*/g, ' '));
  return `curl ${url} \\\n  -H "Authorization: Bearer $SKILLGATE_TOKEN" \\\n  --data-raw ${body}`;
}

export function TryCall({ skill, onCalled }: { skill: Skill; onCalled: () => void }): VNode {
  const { examples, effects } = skill;
  const path = address(['skills', skill.id, 'invoke']);
  const [input, setInput] = useState(() => pretty(examples[0] ? examples[0].input : blankOf(skill.inputSchema)));
  const [{ busy, reply, error }, setState] = useState<{ busy?: true; reply?: Reply; error?: string }>({});

  async function call(dryRun: boolean): Promise<void> {
    if (busy) return;
    setState({ busy: true });
    try {
      setState({ reply: await invoke(path, input, dryRun) });
      onCalled();
    } catch (reason) {
      setState({ error: `${messageOf(reason)} The call may have run: look for it under Invocations.` });
    }
  }

  const choices = examples.length > 1 && (
    <select
      aria-label="Example"
      onChange={(event) => setInput(pretty(examples[event.currentTarget.selectedIndex]?.input))}
    >
      {examples.map(({ name }) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
  return (
    <Card title="Try a call" aside={choices}>
      <textarea
        aria-label="Input"
        spellcheck={false}
        rows={Math.min(16, Math.max(3, input.split('\n').length))}
        value={input}
        onInput={(event) => setInput(event.currentTarget.value)}
      />
      <div class="row">
        <button class="primary" aria-disabled={busy} onClick={() => void call(false)}>
          {effects === 'none' ? 'Call' : 'Call for real'}
        </button>
        {effects !== 'none' && (
          <button aria-disabled={busy} onClick={() => void call(true)}>
            Dry run
          </button>
        )}
        <span class="muted fine">
          {effects === 'none'
            ? 'Runs as you, and is recorded.'
            : 'This skill has effects. A dry run stops before them.'}
        </span>
      </div>
      <div class="stack" role="status">
        {busy && <p class="muted">Calling…</p>}
        {error && <p class="notice bad">{error}</p>}
        {reply && <Answer reply={reply} />}
      </div>
      <h3>From a terminal</h3>
      <Code label="curl command" text={curlLine(path, input)} />
    </Card>
  );
}

function Answer({ reply: { status, body, problem, invocation, ms } }: { reply: Reply }): VNode {
  const outcome = problem?.code ?? { 200: 'ok', 202: 'dry_run' }[status];
  return (
    <>
      <div class="row">
        <Badge tone={outcome ? toneOf(outcome) : 'bad'}>
          {status} {outcome}
        </Badge>
        <span class="muted fine grow">{duration(ms)} from this browser</span>
        {invocation && <a href={link(['invocations', invocation])}>Open the invocation</a>}
      </div>
      {problem && <p class={`notice ${toneOf(problem.code)}`}>{problem.detail}</p>}
      <Code label="Answer" text={body} />
    </>
  );
}

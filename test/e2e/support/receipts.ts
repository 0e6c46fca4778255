import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Agent, Answer } from './agent.ts';
import { run } from './kubectl.ts';

/** Runs `skillgate verify` on an answer, with the keys that the gateway publishes now. Rejects if it fails. */
export async function verify(agent: Agent, answer: Answer): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'skillgate-receipt-'));
  const files = {
    receipt: answer.headers['skill-receipt'],
    jwks: (await agent.get('/.well-known/jwks.json')).text,
    input: answer.sent,
    output: answer.text,
  };
  try {
    for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), text);
    const flags = Object.keys(files).map((name) => `--${name}=${join(folder, name)}`);
    await run(process.execPath, ['src/cli/main.ts', 'verify', ...flags]);
  } finally {
    await rm(folder, { recursive: true });
  }
}

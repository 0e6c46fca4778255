import { readFile } from 'node:fs/promises';
import { pino } from 'pino';
import { messageOf } from '../../api/problem.ts';
import { toJavaScript } from '../../contract/source.ts';
import { Sandbox } from '../../sandbox/sandbox.ts';
import { serveSkill } from '../../sdk/server.ts';

export async function serveSource(file: string, memoryMb: number): Promise<void> {
  // QuickJS takes local time from the process. A skill must answer the same on a laptop as in a pod.
  process.env.TZ = 'UTC';
  const log = pino();
  const sandbox = await Sandbox.start({ code: await load(file), memoryMb, log });
  await serveSkill({ handler: (input, context) => sandbox.run(input, context), log });
}

async function load(file: string): Promise<string> {
  try {
    return toJavaScript(new TextDecoder().decode(await readFile(file)));
  } catch (error) {
    throw new Error(`${file}: ${messageOf(error)}`, { cause: error });
  }
}

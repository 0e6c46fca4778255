import { pino } from 'pino';
import { Exec } from '../../sandbox/exec.ts';
import { serveSkill } from '../../sdk/server.ts';
import { leavePidOneToShell } from './init.ts';

export async function serveCommand(program: string, args: readonly string[]): Promise<void> {
  leavePidOneToShell();
  const log = pino();
  const exec = new Exec(program, args, log);
  await serveSkill({ handler: (input, context) => exec.run(input, context), log });
}

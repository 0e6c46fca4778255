import { randomUUID } from 'node:crypto';
import { pino, type Logger } from 'pino';
import { Problem } from '../api/problem.ts';
import { parseWithBigInts, stringifyWithBigInts } from '../contract/bigints.ts';
import type { Handler, SkillContext } from './invocation.ts';
import { SkillMetrics } from './metrics.ts';
import { serveSkill, type ListenOptions, type SkillServer } from './server.ts';

/** Blames the input. The caller gets `skill_rejected` with this message, and the skill is not counted as failing. */
export class InputError extends Problem {
  constructor(message: string) {
    super('skill_rejected', message);
  }
}

export interface Skill<Input, Output> {
  /** The function itself, for tests that need no server. */
  readonly run: (input: Input, context: SkillContext) => Output | Promise<Output>;
  /** Serves `POST /invoke`, `GET /healthz` and `GET /metrics`. The default log is JSON lines on stdout. */
  listen(options?: ListenOptions & { readonly log?: Logger }): Promise<SkillServer>;
}

/** Makes a skill of a function. `Input` is taken on trust: the gateway has checked it against the input schema. */
export function defineSkill<Input, Output>(run: Skill<Input, Output>['run']): Skill<Input, Output> {
  const handler: Handler = async (input, context) =>
    stringifyWithBigInts(await run(parseWithBigInts(input) as Input, context), randomUUID());
  return {
    run,
    listen: ({ log = pino(), ...address } = {}) =>
      serveSkill({ ...address, handler, log, metrics: new SkillMetrics() }),
  };
}

import type { Problem } from '../api/problem.ts';
import type { Call } from './call.ts';
import { DryRunStop } from './children.ts';
import { jsonBytes } from './input.ts';
import type { Answer } from './request.ts';

export function successAnswer({ id, servedBy, skill }: Call, body: Buffer): Answer {
  const deprecated = skill?.settings.state === 'deprecated';
  return { status: 200, body, invocationId: id, receipt: undefined, servedBy: servedBy ?? skill?.id, deprecated };
}

export function failureAnswer({ id }: Call, failure: Problem | DryRunStop): Answer {
  if (failure instanceof DryRunStop) {
    const plan = { dryRun: true, wouldRun: { skill: failure.skill, input: failure.input } };
    return { status: 202, body: jsonBytes(plan), invocationId: id };
  }
  const body = jsonBytes({ ...failure.toJSON(), instance: `/invocations/${id}` });
  return { status: failure.status, body, invocationId: id, retryAfterSeconds: failure.options.retryAfterSeconds };
}

import type { Logger } from 'pino';
import { messageOf, PROBLEMS } from '../api/problem.ts';
import type { Call } from '../invoke/call.ts';
import { FloodMeter } from '../invoke/flood.ts';

/**
 * Logs the failures that an operator may have to act on, and at debug level every call. Nothing that a caller or a
 * skill wrote is logged: the invocation id leads to it in the audit log.
 */
export function callLogger(log: Logger): (call: Call) => void {
  const meter = new FloodMeter();
  const logsAll = log.isLevelEnabled('debug');
  return ({ id, skill, outcome, problem, durationMs, tree }) => {
    const notable = problem !== undefined && PROBLEMS[problem.code].blame !== 'caller' && !meter.isFlood();
    if (!notable && !logsAll) return;
    const fields = { invocation: id, skill: skill?.id, agent: tree.agent, outcome, ms: Math.round(durationMs) };
    if (outcome === 'internal_error') log.error({ ...fields, err: problem?.cause }, 'call failed');
    else if (notable) log.warn({ ...fields, cause: problem.cause && messageOf(problem.cause) }, 'call failed');
    else log.debug(fields, 'call ended');
  };
}

import { messageOf } from '../api/problem.ts';
import type { Fault } from '../api/resources.ts';

export class FaultError extends Error {
  readonly fault: Fault;

  constructor(fault: Fault) {
    super(fault.message);
    this.fault = fault;
  }
}

export function specFault(path: Fault['path'], reason: string, message: string): Fault {
  return { path: ['spec', ...path], reason, message };
}

/** Runs `work`, and lays whatever it throws at one field of the spec. */
export function blaming<T>(path: Fault['path'], reason: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new FaultError(specFault(path, reason, messageOf(error)));
  }
}

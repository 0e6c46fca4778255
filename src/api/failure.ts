import type { ProblemCode, SchemaFault, Symptom } from './problem.ts';

/** What a gateway tells the controller of a failed call. A fault's pointer may hold a key of the output; nothing else is the skill's. */
export interface Failure {
  readonly invocation: string;
  /** When it ended. */
  readonly at: number;
  readonly code: ProblemCode;
  readonly symptom?: Symptom;
  /** For the symptom `secret`, which Secret and what is wrong with it. */
  readonly detail?: string;
  readonly hook?: string;
  readonly faults?: readonly SchemaFault[];
  /** The last child call that failed by its own fault. */
  readonly child?: { readonly skill: string; readonly code: ProblemCode };
}

/** How long a revision takes when it is given more time than its timeout. */
export interface Measurement {
  /** `silent`: it did not answer within `ms` either. `failed`: its answer was no good. */
  readonly outcome: 'answered' | 'silent' | 'failed' | 'nothing-to-run';
  readonly ms: number;
}

import type { Placed } from '../../market/installed.ts';
import type { Step } from '../../market/plan.ts';

/** Where packages are installed. */
export interface Target {
  /** For the plan's heading. */
  readonly title: string;
  readonly namespace: string;
  /** The Skills and chains that are in the namespace now. */
  readonly present: readonly Placed[];
  /** Throws what `apply` would, as far as that can be known, and changes nothing. */
  rehearse(steps: readonly Step[]): Promise<void>;
  /** Resolves to lines for the user. */
  apply(steps: readonly Step[]): Promise<string[]>;
  close(): Promise<void>;
}

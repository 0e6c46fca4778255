import { PROBLEMS } from './problem.ts';

/** Every way in which a record can say that its call ended. */
export const OUTCOMES: readonly string[] = ['ok', 'dry_run', 'replayed', ...Object.keys(PROBLEMS).sort()];

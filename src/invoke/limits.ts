export interface Limits {
  readonly maxInputBytes: number;
  readonly maxOutputBytes: number;
  readonly maxDepth: number;
}

/** How deep child calls may nest. */
export const MAX_CALL_DEPTH = 8;

/** How many calls one request may cause, since chains of chains multiply. */
export const MAX_CALLS_IN_TREE = 512;

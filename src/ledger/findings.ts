const FAULTS_LISTED = 100;

/** Something wrong with a log or a bundle, and where. */
export interface Fault {
  readonly message: string;
  readonly chain?: number;
  readonly seq?: number;
  /** The invocation, where one can be singled out. */
  readonly id?: string;
  /** Of a bundle. */
  readonly line?: number;
}

/** What a verification found. Its size does not grow with the log's. */
export class Findings {
  calls = 0;
  /** Calls whose payloads were stored once, and are not there to be checked. */
  withoutPayloads = 0;
  /** Refusals that were counted instead of recorded. */
  counted = 0;
  /** The ids of the keys that signed. */
  keys: readonly string[] = [];
  faultCount = 0;
  /** The first hundred. */
  readonly faults: Fault[] = [];

  add(fault: Fault): void {
    if (this.faultCount++ < FAULTS_LISTED) this.faults.push(fault);
  }
}

/** Why a resource is not as its author wants it. The message gives the cause and the remedy. */
export interface Trouble {
  readonly reason: string;
  readonly message: string;
}

/** Stops a step of reconciling for a reason that belongs in status. */
export class TroubleError extends Error {
  readonly trouble: Trouble;

  constructor(trouble: Trouble, options?: ErrorOptions) {
    super(trouble.message, options);
    this.trouble = trouble;
  }
}

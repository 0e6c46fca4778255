/** A refusal by the API server. A request that got no answer fails with a plain `Error` instead. */
export class KubeError extends Error {
  /** The HTTP status. */
  readonly status: number;
  /** Such as `AlreadyExists` or `Conflict`, which share a status. Empty if the answer came from a proxy. */
  readonly reason: string;

  constructor(status: number, reason: string, message: string) {
    super(message);
    this.status = status;
    this.reason = reason;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is KubeError {
  return error instanceof KubeError && statuses.includes(error.status);
}

import { randomInt } from 'node:crypto';
import { Agent, request } from 'undici';
import type { Measurement } from '../../api/failure.ts';
import { messageOf } from '../../api/problem.ts';
import { readyOrigins, type EndpointSlice } from '../../kube/objects.ts';
import {
  CATCH_UP_MS,
  CONTROL_PATHS,
  EXAMPLES_TO_MEASURE,
  type LoadedAnswer,
  type LoadedRequest,
  type MeasureRequest,
  type Proof,
  type ProveRequest,
  type SignalsAnswer,
  type SignalsRequest,
} from '../../registry/control.ts';

const SLACK_MS = 5000;
const CONNECT_MS = 2000;
const NO_REPLICA = 'no gateway replica is ready';

export interface GatewayAccess {
  /** The internal port of each ready replica. */
  replicas(): readonly string[];
  token(): string | undefined;
  readonly signal: AbortSignal;
}

export function replicasIn(slices: Iterable<EndpointSlice>): string[] {
  return [...new Set([...slices].flatMap(readyOrigins))];
}

/** Those too that are shutting down, since calls may still wait there for a skill to wake. */
export function servingReplicasIn(slices: Iterable<EndpointSlice>): string[] {
  return replicasIn(
    [...slices].map((slice) => ({
      ...slice,
      endpoints: slice.endpoints?.map(({ addresses, conditions }) => ({
        addresses,
        conditions: { ready: conditions?.serving ?? conditions?.ready },
      })),
    })),
  );
}

/** The controller's side of the gateways' internal port. */
export class Gateways {
  readonly #access: GatewayAccess;
  readonly #dispatcher = new Agent({ connect: { timeout: CONNECT_MS }, headersTimeout: 0 });

  constructor(access: GatewayAccess) {
    this.#access = access;
  }

  /** The keys that some replica does not serve yet. Throws unless every replica answers: silence confirms nothing. */
  async pending(entries: LoadedRequest['entries']): Promise<Set<string>> {
    const replicas = this.#access.replicas();
    if (replicas.length === 0) throw new Error(NO_REPLICA);
    const answers = await Promise.all(
      replicas.map((url) => this.#post<LoadedAnswer>(url, CONTROL_PATHS.loaded, { entries }, 0)),
    );
    return new Set(answers.flatMap(({ pending }) => pending));
  }

  /** `workMs` is the longest that the examples themselves may take. */
  async prove(subject: ProveRequest, workMs: number): Promise<Proof> {
    const replicas = this.#access.replicas();
    if (replicas.length === 0) throw new Error(NO_REPLICA);
    return this.#post(replicas[randomInt(replicas.length)] as string, CONTROL_PATHS.prove, subject, workMs);
  }

  /** Asks every replica, since any of them may hold the call that timed out. */
  measure(subject: MeasureRequest): Promise<Measurement[]> {
    const workMs = subject.timeoutMs * EXAMPLES_TO_MEASURE;
    return Promise.all(
      this.#access.replicas().map((url) => this.#post<Measurement>(url, CONTROL_PATHS.measure, subject, workMs)),
    );
  }

  signals(replica: string, poll: SignalsRequest): Promise<SignalsAnswer> {
    return this.#post(replica, CONTROL_PATHS.signals, poll, 0);
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }

  async #post<T>(replica: string, path: string, body: object, workMs: number): Promise<T> {
    try {
      const answer = await request(new URL(path, replica), {
        dispatcher: this.#dispatcher,
        method: 'POST',
        headers: { authorization: `Bearer ${this.#access.token()}`, 'content-type': 'application/json' },
        body: JSON.stringify(body),
        signal: AbortSignal.any([this.#access.signal, AbortSignal.timeout(CATCH_UP_MS + workMs + SLACK_MS)]),
      });
      if (answer.statusCode === 200) return (await answer.body.json()) as T;
      await answer.body.dump();
      throw new Error(`it answered ${answer.statusCode}`);
    } catch (cause) {
      throw new Error(`the gateway at ${replica} cannot be asked: ${messageOf(cause)}`, { cause });
    }
  }
}

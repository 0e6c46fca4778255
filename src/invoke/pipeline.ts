import { setTimeout as sleep } from 'node:timers/promises';
import { majorOf, MAX_ID_LENGTH } from '../api/id.ts';
import { Problem, type ProblemCode } from '../api/problem.ts';
import type { Authenticator, Authorizer } from '../identity/caller.ts';
import type { Recorder } from '../ledger/record.ts';
import { failureAnswer, successAnswer } from './answers.ts';
import { Call, CallTree } from './call.ts';
import { Dispatcher, latestEnd, mayRepeat } from './dispatcher.ts';
import { FloodMeter } from './flood.ts';
import type { Idempotency, Reservation } from './idempotency.ts';
import type { Limits } from './limits.ts';
import type { Catalog } from './catalog.ts';
import type { LiveSkill } from './live-skill.ts';
import { recordOf, strikerOf } from './records.ts';
import { readOptions, type Answer, type CallRequest } from './request.ts';
import { Resolver } from './resolver.ts';
import { charge, fail, Runner, type Job } from './runner.ts';
import { joinTrace } from './trace.ts';
import type { Upstream } from './upstream.ts';

export interface PipelineParts {
  readonly catalog: Catalog;
  readonly authenticator: Authenticator;
  readonly authorizer: Authorizer;
  readonly recorder: Recorder & { count(outcome: ProblemCode): void };
  readonly idempotency: Idempotency;
  readonly upstream: Upstream;
  readonly limits: Limits;
  /** Told of every finished call, children included: for metrics, traces and logs. */
  readonly observe: (call: Call) => void;
}

/** After the deadline, the time that a keyed call has to record and store its answer. */
const SETTLING_MS = 10_000;
const IDLE_POLL_MS = 20;

/** The way of every call: identify, authorize, validate, route, verify, record, sign. */
export class Pipeline {
  readonly #parts: PipelineParts;
  readonly #runner: Runner;
  readonly #floods = { 401: new FloodMeter(), 429: new FloodMeter() };
  #inFlight = 0;

  constructor(parts: PipelineParts) {
    const { catalog, authorizer, upstream, recorder, limits } = parts;
    const resolver = new Resolver(catalog, authorizer);
    this.#parts = parts;
    this.#runner = new Runner({ catalog, resolver, dispatcher: new Dispatcher(upstream, recorder), limits });
  }

  /** Never rejects: a failure is an answer too. */
  async invoke(request: CallRequest): Promise<Answer> {
    const tree = new CallTree(request.source, joinTrace(request.headers.traceparent));
    const call = new Call(tree, undefined, request.via, request.reference.slice(0, MAX_ID_LENGTH + 1));
    let reservation: Reservation | undefined;
    let first: Answer | undefined;
    let answer: Answer;
    this.#inFlight++;
    try {
      const identified = this.#parts.authenticator.authenticate(request.headers.authorization as string | undefined);
      tree.identity = { caller: identified instanceof Promise ? await identified : identified };
      tree.options = readOptions(request.headers);
      const received = await request.receive();
      tree.identity.request = received;
      if (!this.#parts.recorder.available) throw new Problem('audit_unavailable', 'the audit store takes no writes');

      const job = this.#runner.accept(call, received.input);
      const { idempotencyKey, dryRun } = tree.options;
      if (idempotencyKey === undefined || dryRun) {
        request.onHangUp(() => call.stop(new Problem('cancelled', 'the caller hung up before the answer')));
      } else {
        // A keyed call outlives its connection, so that the caller's retry gets the answer and not an unknown outcome.
        const claim = await this.#claim(job, idempotencyKey, received.input);
        if ('answer' in claim) first = await this.#replay(job, claim.answer);
        else ({ reservation } = claim);
      }
      answer = first ? { ...first } : successAnswer(call, (await this.#runner.run(job)).bytes);
    } catch (error) {
      answer = failureAnswer(call, fail(call, error));
    }
    answer = await this.#record(call, answer);
    if (reservation) await settle(reservation, call, answer);
    this.#inFlight--;
    // A replay has a record of its own, but the caller gets the first call's id and receipt.
    return first && call.outcome === 'replayed' ? first : answer;
  }

  /** Resolves when no call is left, not even one whose caller has gone. */
  async idle(): Promise<void> {
    while (this.#inFlight > 0) await sleep(IDLE_POLL_MS);
  }

  /** Calls one revision, proven or not, with no actions and no fallback. The call is recorded like any other. */
  async rehearse(skill: LiveSkill, input: Buffer, safe: boolean): Promise<Call> {
    const call = new Call(new CallTree('internal', undefined), undefined, 'example', skill.id);
    call.tree.example = { safe };
    let answer: Answer;
    try {
      answer = successAnswer(call, (await this.#runner.run(this.#runner.accept(call, input, skill))).bytes);
    } catch (error) {
      answer = failureAnswer(call, fail(call, error));
    }
    await this.#record(call, answer);
    return call;
  }

  async #claim({ call, skill }: Job, key: string, input: Buffer): ReturnType<Idempotency['reserve']> {
    // By major version, so that a retry which lands after a rollout is still the same call.
    const scope = { caller: call.tree.agent ?? '', skill: majorOf(skill.id) };
    const deadline = latestEnd(call, skill) + SETTLING_MS;
    try {
      return await this.#parts.idempotency.reserve({ ...scope, key, input, invocationId: call.id, deadline });
    } catch (error) {
      if (error instanceof Problem) call.firstExecuted = error.executed;
      throw error;
    }
  }

  async #replay(job: Job, first: Answer): Promise<Answer> {
    await charge(job, 0);
    job.call.notes = { replayOf: first.invocationId };
    job.call.finish('replayed');
    return { ...first, replayed: true };
  }

  /** No answer leaves before its record is durable. If that fails, the caller gets the failure in its place. */
  async #record(call: Call, answer: Answer): Promise<Answer> {
    const { recorder, observe } = this.#parts;
    const { descendants } = call.tree;
    const { status } = answer;
    try {
      if (
        (status === 401 || status === 429) &&
        call.problem &&
        descendants.length === 0 &&
        this.#floods[status].isFlood()
      ) {
        recorder.count(call.problem.code);
        return answer;
      }
      const striker = strikerOf(call);
      const children = descendants.map((child) => recordOf(child, striker));
      answer.receipt = await recorder.commit(recordOf(call, striker), children);
      return answer;
    } catch (error) {
      return failureAnswer(call, fail(call, error));
    } finally {
      for (const child of descendants) observe(child);
      observe(call);
    }
  }
}

/** Keeps the answer for retries, or frees the key if a retry can do no harm. */
async function settle(reservation: Reservation, call: Call, answer: Answer): Promise<void> {
  const repeatable = answer.status !== 200 && call.skill !== undefined && mayRepeat(call, call.skill);
  // If the store fails here the key stays reserved, so a retry learns that the outcome is unknown and runs nothing.
  await (repeatable ? reservation.release() : reservation.complete(answer)).catch(() => {});
}

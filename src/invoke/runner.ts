import { isJsonObject } from '../api/json.ts';
import { paced } from '../api/paced.ts';
import { PROBLEMS, Problem } from '../api/problem.ts';
import type { Charge, Permit } from '../identity/caller.ts';
import type { Via } from '../ledger/record.ts';
import { Call } from './call.ts';
import { runChain } from './chain.ts';
import { childFailure, DryRunStop, type CallChild, type Verified, type Vouch } from './children.ts';
import { mayRepeat, type Dispatcher } from './dispatcher.ts';
import { acceptInput, bodyFor, jsonBytes, type Input } from './input.ts';
import type { Limits } from './limits.ts';
import type { Catalog } from './catalog.ts';
import type { LiveSkill } from './live-skill.ts';
import { setAside } from './records.ts';
import type { Resolver } from './resolver.ts';
import { checkOutput, runHooks } from './verify.ts';

/** A call whose caller and input have been accepted. */
export interface Job {
  readonly call: Call;
  readonly skill: LiveSkill;
  readonly permit: Permit | undefined;
  readonly input: Input;
  /** Of a substitute: the checks of the skills that it stands in for. */
  readonly vouch?: Vouch;
}

export interface RunnerParts {
  readonly catalog: Catalog;
  readonly resolver: Resolver;
  readonly dispatcher: Dispatcher;
  readonly limits: Limits;
}

/** A dry run, or a fault of ours: neither counts for the skill or against it. */
const NO_ANSWER = new Problem('cancelled', 'the skill gave no answer');

/** Applies the permit's conditions, signature, rate limits and budgets. */
export function charge({ call, permit, input }: Job, cost: number): Promise<Charge | undefined> | undefined {
  const { identity, options } = call.tree;
  return (
    identity?.request &&
    permit?.admit({ request: identity.request, session: options.session, input: input.value, cost })
  );
}

/** Ends a call that threw. Whatever is not a problem or the end of a dry run is a fault of ours. */
export function fail(call: Call, error: unknown): Problem | DryRunStop {
  if (error instanceof DryRunStop) {
    call.finish('dry_run');
    return error;
  }
  const problem =
    error instanceof Problem ? error : new Problem('internal_error', "see the gateway's log", { cause: error });
  const retryable = problem.retryable && (!call.skill || mayRepeat(call, call.skill));
  call.problem = problem.with({ executed: call.firstExecuted ?? call.executed, retryable });
  call.finish(problem.code);
  return call.problem;
}

/** Takes one call from its reference to a verified output. Children come back through the same steps. */
export class Runner {
  readonly #parts: RunnerParts;

  constructor(parts: RunnerParts) {
    this.#parts = parts;
  }

  /** Resolves, authorizes and validates. `pinned` names the very revision, for its examples. */
  accept(call: Call, sent: Buffer, pinned?: LiveSkill): Job {
    const { resolver, limits } = this.#parts;
    call.input = sent;
    call.skill = pinned;
    const permit = pinned ? undefined : resolver.admit(call);
    const skill = call.skill as LiveSkill;
    const input = acceptInput(call, skill, sent, limits);
    if (skill.reach.skills.size > 1) resolver.checkAhead(call, skill);
    call.startClock(skill.contract.timeoutMs);
    return { call, skill, permit, input };
  }

  async run(job: Job): Promise<Verified> {
    const { call, skill } = job;
    const { tally } = skill.runtime;
    let result: Verified;
    tally.begin();
    try {
      result = await this.#answer(job);
      tally.end(call);
    } catch (error) {
      tally.end(call, error instanceof Problem ? error : NO_ANSWER);
      result = await this.#fallBack(job, error);
    }
    if (skill.contract.actions && !result.acted) result = await this.#act(job, result);
    call.finish('ok');
    return result;
  }

  readonly #callChild: CallChild = async (parent, via, reference, input, vouch) => {
    if (parent.stopped) throw parent.stopped;
    const call = new Call(parent.tree, parent, via, reference);
    const substitutes = via === 'route' || via === 'fallback';
    if (substitutes || parent.skill?.contract.requiresContext) call.context = parent.context;
    try {
      const result = await this.run({ ...this.accept(call, input), vouch });
      if (substitutes) parent.servedBy = call.servedBy ?? call.skill?.id;
      return result;
    } catch (error) {
      throw fail(call, error);
    }
  };

  async #answer(job: Job): Promise<Verified> {
    const { call, skill } = job;
    const route = skill.compiled.routes.length > 0 ? await routeOf(job) : undefined;
    const charging = charge(job, route ? 0 : (skill.settings.costEstimate ?? 0));
    const charged = charging && (await charging);
    if (route) return this.#substitute(job, 'route', route);

    let output: Buffer;
    try {
      if (skill.contract.effects !== 'none' && !skill.compiled.chain) guardEffects(job);
      output = await this.#parts.dispatcher.dispatch(call, skill, this.#workOf(job));
    } catch (error) {
      if (call.ran === 'no') await charged?.refund();
      throw error;
    }
    return this.#verify(job, output);
  }

  #workOf({ call, skill, input }: Job): Buffer | (() => Promise<Buffer>) {
    const { chain } = skill.compiled;
    if (!chain) return bodyFor(call, skill, input);
    const hasEffects = (reference: string): boolean =>
      this.#parts.catalog.find(reference, skill.namespace)?.reach.effects !== 'none';
    return () => runChain({ call, chain, input: input.value, callChild: this.#callChild, hasEffects });
  }

  #verify({ call, skill, input }: Job, output: Buffer): Verified | Promise<Verified> {
    const result = checkOutput(call, skill, output, this.#parts.limits);
    if (skill.compiled.hooks.length === 0) return result;
    return runHooks(call, skill, input.value, result.value, this.#callChild).then(() => result);
  }

  /** Another skill answers in this one's place, and is held to this one's contract as well as its own. */
  async #substitute(job: Job, via: Via, reference: string): Promise<Verified> {
    const vouch: Vouch = async (output) => {
      await this.#verify(job, output);
      await job.vouch?.(output);
    };
    const result = await this.#callChild(job.call, via, reference, job.input.bytes, vouch).catch((error: unknown) => {
      throw childFailure(error, `${via} ${reference}`);
    });
    return result.acted ? result : this.#verify(job, result.bytes);
  }

  async #fallBack(job: Job, error: unknown): Promise<Verified> {
    const { call, skill } = job;
    const { skill: substitute, value } = skill.contract.fallback ?? {};
    // A revision must pass its examples by itself.
    if (!(error instanceof Problem) || (call.via === 'example' && !call.parent)) throw error;
    const broken = PROBLEMS[error.code].blame === 'skill' || error.code === 'overloaded';
    if (!mayRepeat(call, skill)) throw error;

    if (substitute !== undefined && (broken || this.#isCheaper(job, error, substitute))) {
      const [output, verdicts] = [call.output, [...call.verdicts]];
      call.notes = { ...call.notes, fellBackFrom: setAside(call, error) };
      call.restartClock(skill.contract.timeoutMs);
      try {
        return await this.#substitute(job, 'fallback', substitute);
      } catch (second) {
        // The caller asked for this skill, so this skill's failure is the one to report. The record has both.
        if (!(second instanceof Problem)) throw second;
        call.servedBy = undefined;
        call.output = output;
        call.verdicts.splice(0, Infinity, ...verdicts);
      }
    }
    throw broken && value !== undefined ? error.with({ members: { fallback: value } }) : error;
  }

  #isCheaper({ skill }: Job, problem: Problem, reference: string): boolean {
    if (problem.code !== 'budget_exceeded') return false;
    const substitute = this.#parts.catalog.find(reference, skill.namespace);
    return substitute !== undefined && (substitute.settings.costEstimate ?? 0) < (skill.settings.costEstimate ?? 0);
  }

  async #act({ call, skill, vouch }: Job, result: Verified): Promise<Verified> {
    if (!isJsonObject(result.value) || call.tree.example) return result;
    const { action, ...fields } = result.value;
    const { actions = {} } = skill.contract;
    if (typeof action !== 'string' || !Object.hasOwn(actions, action)) return result;
    await vouch?.(result.bytes);
    await this.#callChild(call, 'action', actions[action] as string, jsonBytes(fields)).catch((error: unknown) => {
      throw childFailure(error, `action ${action}`, { action });
    });
    return { ...result, acted: true };
  }
}

/** The substitute of the first route that matches. Other callers get a turn between costly conditions. */
async function routeOf({ skill, input }: Job): Promise<string | undefined> {
  let substitute: string | undefined;
  await paced(skill.compiled.routes, (route) => {
    if (substitute === undefined && route.when.test({ input: input.value })) substitute = route.skill;
  });
  return substitute;
}

function guardEffects({ call: { tree }, skill, input }: Job): void {
  if (tree.options.dryRun) throw new DryRunStop(skill.id, input.value);
  if (tree.example && !tree.example.safe) {
    throw new Problem('forbidden', `${skill.id} has effects, so an example that reaches it needs safe: true`);
  }
}

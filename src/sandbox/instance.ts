import { randomUUID } from 'node:crypto';
import type { QuickJSContext, QuickJSHandle, QuickJSWASMModule, Scope } from 'quickjs-emscripten-core';
import { Problem } from '../api/problem.ts';
import { encodeInput, PRELUDE, type Host } from './guest.ts';

const STACK_BYTES = 2 ** 20;
const FILE_NAME = 'skill';
const MAX_MESSAGE_LENGTH = 2000;

/** The skill's own failure, after which QuickJS is as sound as before. */
export class SkillError extends Error {}

/** A new QuickJS runtime, good for one call. Everything that it holds belongs to `scope`. */
export class Instance {
  readonly #scope: Scope;
  readonly #context: QuickJSContext;
  readonly #call: QuickJSHandle;

  constructor(quickJs: QuickJSWASMModule, scope: Scope, host: Host, shouldStop: () => boolean) {
    const runtime = scope.manage(quickJs.newRuntime({ interruptHandler: shouldStop, maxStackSizeBytes: STACK_BYTES }));
    const context = scope.manage(runtime.newContext());
    this.#scope = scope;
    this.#context = context;
    const print = scope.manage(context.newFunction('print', (line) => host.print(context.getString(line))));
    const random = scope.manage(context.newFunction('random', () => context.newNumber(host.random())));
    const prepare = this.#unwrap(context.evalCode(PRELUDE, 'prelude', { type: 'global' }));
    this.#call = this.#unwrap(context.callFunction(prepare, context.undefined, print, random));
  }

  run(code: string, input: unknown): string {
    const context = this.#context;
    const marker = randomUUID();
    const module = this.#settle(this.#unwrap(context.evalCode(code, FILE_NAME, { type: 'module' })));
    const texts = [encodeInput(input, marker), marker].map((text) => this.#scope.manage(context.newString(text)));
    const output = this.#unwrap(context.callFunction(this.#call, context.undefined, module, ...texts));
    return context.getString(this.#settle(output));
  }

  /** With no timers and no I/O, a promise that is pending once the jobs have run is pending for ever. */
  #settle(value: QuickJSHandle): QuickJSHandle {
    const jobs = this.#context.runtime.executePendingJobs();
    if (jobs.error) throw this.#failure(jobs.error);
    const state = this.#context.getPromiseState(value);
    if (state.type === 'pending') throw new SkillError('The skill waits for a promise that nothing can settle');
    if (state.type === 'rejected') throw this.#failure(state.error);
    return state.notAPromise ? value : this.#scope.manage(state.value);
  }

  #unwrap(result: ReturnType<QuickJSContext['evalCode']>): QuickJSHandle {
    if (result.error) throw this.#failure(result.error);
    return this.#scope.manage(result.value);
  }

  #failure(handle: QuickJSHandle): Error {
    const thrown: unknown = this.#context.dump(this.#scope.manage(handle));
    const { name = 'Error', message = thrown, stack } = Object(thrown) as Record<string, unknown>;
    const text = (typeof message === 'object' ? JSON.stringify(message) : String(message as string)).slice(
      0,
      MAX_MESSAGE_LENGTH,
    );
    if (name === 'InputError') return new Problem('skill_rejected', text);
    const line = new RegExp(`\\b${FILE_NAME}:(\\d+)`).exec(String(stack))?.[1];
    return new SkillError(`The skill threw ${String(name)}: ${text}${line ? ` (line ${line})` : ''}`);
  }
}

import * as build from '@jitl/quickjs-wasmfile-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  Scope,
  type QuickJSSyncVariant,
  type QuickJSWASMModule,
} from 'quickjs-emscripten-core';
import { messageOf, Problem } from '../api/problem.ts';
import { parseWithBigInts } from '../contract/bigints.ts';
import type { Host } from './guest.ts';
import { Instance, SkillError } from './instance.ts';
import { WebAssembly, type Compiled, type Memory } from './webassembly.ts';

const MIB = 2 ** 20;
const PAGES_PER_MIB = 16;
/** The build's static data and stack, which lie below its heap. */
const RESERVED_MIB = 6;
/** The build refuses a smaller memory. */
const SMALLEST_MIB = 16;

/**
 * QuickJS in a WebAssembly memory of fixed size. That size is the cap on a call:
 * QuickJS's own limit counts allocations in this build, not their bytes.
 */
export class Engine {
  readonly #compiled: Compiled;
  readonly #memoryMb: number;
  readonly #memory: Memory;
  #quickJs!: QuickJSWASMModule;
  #exhausted = false;
  #trapped = false;

  private constructor(compiled: Compiled, memoryMb: number) {
    this.#compiled = compiled;
    this.#memoryMb = memoryMb;
    const pages = Math.max(SMALLEST_MIB, RESERVED_MIB + memoryMb) * PAGES_PER_MIB;
    this.#memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
    // The allocator asks to grow only when it is out of room. The skill may catch the error, but cannot undo this.
    this.#memory.grow = () => {
      this.#exhausted = true;
      throw this.#outOfMemory();
    };
  }

  static async start(compiled: Compiled, memoryMb: number): Promise<Engine> {
    const engine = new Engine(compiled, memoryMb);
    await engine.#load();
    return engine;
  }

  /** After a failed allocation or a trap, the heap cannot be trusted with another call. */
  get isSpent(): boolean {
    return this.#exhausted || this.#trapped;
  }

  /** Starts again in the same memory. New ones would pile up, since V8 is slow to collect the old. */
  async reset(): Promise<void> {
    new Uint8Array(this.#memory.buffer).fill(0, 0, RESERVED_MIB * MIB);
    this.#exhausted = false;
    this.#trapped = false;
    await this.#load();
  }

  run(code: string, input: string, host: Host, isCancelled: () => boolean): string {
    // The text is copied in twice, and the bindings do not check the first allocation.
    if (2 * Buffer.byteLength(input) > this.#memoryMb * MIB) throw this.#outOfMemory();
    const value = parseWithBigInts(input);
    const scope = new Scope();
    try {
      const output = new Instance(this.#quickJs, scope, host, () => this.#exhausted || isCancelled()).run(code, value);
      if (!this.#exhausted) return output;
    } catch (error) {
      if (!this.#exhausted) throw this.#explain(error);
    } finally {
      this.#release(scope);
    }
    throw this.#outOfMemory();
  }

  async #load(): Promise<void> {
    const variant = newVariant(build.default as unknown as QuickJSSyncVariant, {
      wasmModule: this.#compiled,
      wasmMemory: this.#memory,
      emscriptenModule: { printErr: () => {} } as object,
    });
    this.#quickJs = await newQuickJSWASMModuleFromVariant(variant);
    // What the smallest memory has beyond the cap is allocated and never touched, so it never becomes resident.
    const heap = (this.#quickJs as unknown as { module: { _malloc(bytes: number): number } }).module;
    heap._malloc(this.#memory.buffer.byteLength - (RESERVED_MIB + this.#memoryMb) * MIB);
  }

  #explain(error: unknown): Error {
    if (error instanceof SkillError || error instanceof Problem) return error;
    this.#trapped = true;
    const cause = error instanceof RangeError ? 'stack overflow' : messageOf(error);
    return new SkillError(`The skill was stopped: ${cause}`);
  }

  #release(scope: Scope): void {
    try {
      if (!this.isSpent) scope.dispose();
    } catch {
      this.#trapped = true;
    }
  }

  #outOfMemory(): Error {
    return new SkillError(`The skill ran out of memory: a call may use ${this.#memoryMb} MB (sandbox.memoryMb)`);
  }
}

/** A compiled module. Threads share it, and with it the machine code that V8 has optimised. */
export type Compiled = object;

export interface Memory {
  readonly buffer: ArrayBuffer;
  grow(pages: number): number;
}

interface WebAssemblyApi {
  compile(bytes: Uint8Array): Promise<Compiled>;
  Memory: new (pages: { initial: number; maximum: number }) => Memory;
}

/** TypeScript declares this global only together with the whole DOM. */
export const { WebAssembly } = globalThis as unknown as { WebAssembly: WebAssemblyApi };

import { parseJson } from '../contract/json.ts';

/** Far deeper than any resource that Skillgate admits. The API server itself stores ten times as much. */
const MAX_DEPTH = 1000;
const NEWLINE = 0x0a;

/** Numbers keep their digits. Gives nothing for what is not strict JSON, such as an object nested without end. */
export function decodeExactly<T>(bytes: Buffer): T | undefined {
  try {
    return parseJson(bytes, MAX_DEPTH) as T;
  } catch {
    return undefined;
  }
}

/** For one object. An odd one is still delivered, so that its reconciler can say what is wrong with it. */
export function decode<T>(bytes: Buffer): T {
  return decodeExactly<T>(bytes) ?? (JSON.parse(bytes.toString()) as T);
}

/** A server-side apply is read as YAML, which refuses these characters or takes them for line breaks. */
export function encode(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A last line that was cut short is dropped. */
export async function* linesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let pieces: Buffer[] = [];
  for await (let chunk of chunks) {
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE)) {
      yield Buffer.concat([...pieces, chunk.subarray(0, end)]);
      pieces = [];
      chunk = chunk.subarray(end + 1);
    }
    pieces.push(chunk);
  }
}

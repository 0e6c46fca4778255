import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { JSON_TYPE } from './http.ts';

const TURN_MS = 1;
const CHUNK_BYTES = 256 * 1024;
const COMMA = Buffer.from(',');

/** The members of a JSON list or object, with commas between them. */
export function* separated(members: Iterable<Buffer>): Generator<Buffer> {
  let first = true;
  for (const member of members) {
    if (!first) yield COMMA;
    first = false;
    yield member;
  }
}

async function* chunksOf(pieces: Iterable<Buffer>): AsyncGenerator<Buffer> {
  let chunk: Buffer[] = [];
  let size = 0;
  let turnEnds = performance.now() + TURN_MS;
  for (const piece of pieces) {
    chunk.push(piece);
    if ((size += piece.length) < CHUNK_BYTES && performance.now() < turnEnds) continue;
    yield Buffer.concat(chunk);
    await nextTurn();
    [chunk, size, turnEnds] = [[], 0, performance.now() + TURN_MS];
  }
  yield Buffer.concat(chunk);
}

/** Sends a JSON document that is made as it is read, in turns short enough that calls go on meanwhile. */
export async function sendPieces(response: ServerResponse, pieces: Iterable<Buffer>): Promise<void> {
  response.writeHead(200, { 'content-type': JSON_TYPE, 'cache-control': 'private, no-cache' });
  await pipeline(chunksOf(pieces), response).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
  });
}

import { randomUUID } from 'node:crypto';

const PLACES = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz';
const BLOCK_LIFE_MS = 100;

/** The most ids that share a block. */
export const BLOCK_SIZE = PLACES.length;

let block = '';
let blockTime = 0;
let blocksThisMillisecond = 0;
let used = BLOCK_SIZE;

/**
 * Ids sort by time, to within a tenth of a second across replicas. Neighbours differ only in their last character, so
 * that the index needs one row for a whole block of them. Time filters rely on `startedAt` being the record's.
 */
export function newInvocationId(startedAt: number = Date.now()): string {
  if (used === BLOCK_SIZE || startedAt < blockTime || startedAt >= blockTime + BLOCK_LIFE_MS) {
    blocksThisMillisecond = startedAt === blockTime ? (blocksThisMillisecond + 1) % 36 : 0;
    block = timePrefix(startedAt) + blocksThisMillisecond.toString(36) + randomUUID().slice(-12);
    blockTime = startedAt;
    used = 0;
  }
  return block + PLACES.charAt(used++);
}

export function isInvocationId(text: string): boolean {
  return /^[0-9a-z]{22}[0-9A-Za-z]$/.test(text);
}

export function blockOf(id: string): string {
  return id.slice(0, -1);
}

/** No call that started at `time` or later has a block that sorts before this. */
export function firstBlockAt(time: number): string {
  return timePrefix(time - BLOCK_LIFE_MS);
}

/** Every call that started before `time` has a block that sorts before this. */
export function blockAfter(time: number): string {
  return timePrefix(time + 1);
}

function timePrefix(time: number): string {
  return Math.min(Math.max(0, Math.floor(time)), 36 ** 9 - 1)
    .toString(36)
    .padStart(9, '0');
}

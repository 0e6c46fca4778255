// RFC 6962 trees. Digests stay base64url text throughout, which is how receipts carry them and cheaper than Buffers.
import { hash } from 'node:crypto';

const pair = Buffer.alloc(65, 1);

export function digestOf(data: string | Uint8Array): string {
  return hash('sha256', data, 'base64url');
}

export function leafOf(claims: string): string {
  return digestOf(`\0${claims}`);
}

export function nodeOf(left: string, right: string): string {
  pair.write(left, 1, 'base64url');
  pair.write(right, 33, 'base64url');
  return digestOf(pair);
}

export class MerkleTree {
  readonly root: string;
  /** From the leaves up to the level below the root. */
  readonly #levels: (readonly string[])[] = [];

  constructor(leaves: readonly string[]) {
    let level = leaves;
    while (level.length > 1) {
      this.#levels.push(level);
      const above: string[] = [];
      for (let index = 0; index < level.length; index += 2) {
        const left = level[index] as string;
        const right = level[index + 1];
        above.push(right === undefined ? left : nodeOf(left, right));
      }
      level = above;
    }
    this.root = level[0] ?? digestOf('');
  }

  /** The siblings on the way from a leaf to the root, end to end. */
  proof(index: number): string {
    let proof = '';
    for (const level of this.#levels) {
      proof += level[index ^ 1] ?? '';
      index >>= 1;
    }
    return proof;
  }
}

import { sign } from 'node:crypto';
import type { GroupRow } from '../store/tables.ts';
import type { Tip } from './events.ts';
import type { Signer } from './keyring.ts';
import { digestOf, leafOf, MerkleTree } from './merkle.ts';
import { BLINDING_BYTES, type Claims, type Head, SIGNING_CONTEXT, VERSION } from './receipt.ts';

export const GROUPS_IN_A_CHAIN = 2 ** 32;
export const PARTS = ['input', 'output', 'notes'] as const;

export type Position = Pick<Head, 'chain' | 'seq'>;
export type StoredPayloads = Partial<Record<(typeof PARTS)[number], Buffer>>;

export function groupId({ chain, seq }: Position): number {
  return chain * GROUPS_IN_A_CHAIN + seq;
}

export function positionOf(id: number): Position {
  return { chain: Math.floor(id / GROUPS_IN_A_CHAIN), seq: id % GROUPS_IN_A_CHAIN };
}

export function tipOf({ id, head }: Pick<GroupRow, 'id' | 'head'>): Tip {
  return { ...positionOf(id), digest: digestOf(head) };
}

/** Records that were signed and committed together. */
export class Group {
  readonly row: GroupRow;
  readonly lines: readonly string[];
  #tree: MerkleTree | undefined;
  #checkpoint: string | undefined;

  constructor(row: GroupRow, lines: readonly string[] = row.claims.split('\n'), tree?: MerkleTree) {
    this.row = row;
    this.lines = lines;
    this.#tree = tree;
  }

  static seal(lines: readonly string[], at: Pick<Head, 'chain' | 'seq' | 'prev' | 'time'>, signer: Signer): Group {
    const claims = lines.join('\n');
    const tree = new MerkleTree(lines.map(leafOf));
    const { chain, seq, time, prev } = at;
    const fields: Head = { chain, seq, time, size: lines.length, root: tree.root, prev, key: signer.jwk.kid };
    const head = JSON.stringify(fields);
    const signature = sign(null, Buffer.from(SIGNING_CONTEXT + head), signer.privateKey).toString('base64url');
    return new Group({ id: groupId(at), head, signature, claims }, lines, tree);
  }

  get tree(): MerkleTree {
    return (this.#tree ??= new MerkleTree(this.lines.map(leafOf)));
  }

  get checkpoint(): string {
    return (this.#checkpoint ??= `${VERSION}.${base64url(this.row.head)}.${this.row.signature}`);
  }

  receipt(index: number, salt?: Buffer): string {
    const receipt = `${this.checkpoint}.${base64url(this.lines[index] ?? '')}.${index}.${this.tree.proof(index)}`;
    return salt ? `${receipt}.${salt.toString('base64url')}` : receipt;
  }
}

/** Cuts a group's payload bytes into each record's, by the sizes in its claims. */
export function splitPayloads(records: readonly Partial<Claims>[], bytes: Uint8Array): StoredPayloads[] {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  let offset = 0;
  return records.map((record) => {
    const payloads: StoredPayloads = {};
    for (const part of PARTS) {
      const stored = record[part]?.stored;
      if (stored !== undefined) payloads[part] = buffer.subarray(offset, (offset += stored));
    }
    return payloads;
  });
}

/** The payloads as people read them, without any blinding. */
export function contentsOf(record: Claims, payloads: StoredPayloads): StoredPayloads {
  const [input, output, notes] = PARTS.map((part) =>
    record[part]?.blinded ? payloads[part]?.subarray(BLINDING_BYTES) : payloads[part],
  );
  return { input, output, notes };
}

export function storedBytes(record: Partial<Claims>): number {
  return PARTS.reduce((sum, part) => sum + (record[part]?.stored ?? 0), 0);
}

/** The first part whose stored bytes are not those that the claims describe. */
export function alteredPart(record: Partial<Claims>, payloads: StoredPayloads): string | undefined {
  return PARTS.find((part) => {
    const bytes = payloads[part];
    return bytes && digestOf(bytes) !== (record[part]?.redacted ?? record[part]?.sha256);
  });
}

function base64url(text: string): string {
  return Buffer.from(text).toString('base64url');
}

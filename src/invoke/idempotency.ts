import { createCipheriv, createDecipheriv, createHmac, randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Problem } from '../api/problem.ts';
import { type ExpiringRow, ExpiringTable, rowIdOf } from '../identity/expiring-table.ts';
import type { Store } from '../store/store.ts';

const KEPT_MS = 24 * 3_600_000;
const MAX_KEY_LENGTH = 255;
const RETRY_MS = 500;
const MAX_UNRELEASED = 10_000;
const IV_BYTES = 12;
const TAG_BYTES = 16;

export interface KeyedCall {
  readonly caller: string;
  readonly skill: string;
  /** `Idempotency-Key` as it was sent. */
  readonly key: string;
  readonly input: Buffer;
  readonly invocationId: string;
  /** When the call will have been completed at the latest, in milliseconds since the epoch. */
  readonly deadline: number;
}

export interface Answer {
  readonly status: number;
  readonly body: Buffer;
  readonly invocationId: string;
  readonly servedBy?: string;
  readonly receipt?: string;
}

export interface Reservation {
  complete(answer: Answer): Promise<void>;
  /** Frees the key, for a call that did not run. If the store is down it rejects, and frees the key later. */
  release(): Promise<void>;
}

interface Row extends ExpiringRow {
  invocation_id: string;
  deadline: number;
  secret_id: string;
  binding: string;
  answer: Uint8Array | null;
}

interface Tables {
  idempotency_keys: Row;
}

/** The standard asks for a quoted string, and most clients send a bare one. Both spell the same key. */
function parseKey(header: string): string {
  const key = /^"(.*)"$/.exec(header)?.[1]?.replace(/\\(["\\])/g, '$1') ?? header;
  if (key.length <= MAX_KEY_LENGTH && /^[ -~]+$/.test(key)) return key;
  throw new Problem('invalid_input', `Idempotency-Key must be 1 to ${MAX_KEY_LENGTH} printable ASCII characters.`);
}

function idOfSecret(secret: Buffer): string {
  return createHmac('sha256', secret).update('idempotency secret').digest('base64url');
}

/** Without all of the secret, the key and the input, a row tells nothing of the input or the answer. */
function derive(secret: Buffer, key: string, call: KeyedCall): { binding: string; cipherKey: Buffer } {
  const scope = JSON.stringify([call.caller, call.skill, key]);
  const bytes = createHmac('sha512', secret).update(scope).update(call.input).digest();
  return { binding: bytes.toString('base64url', 0, 32), cipherKey: bytes.subarray(32) };
}

function seal({ body, ...head }: Answer, cipherKey: Buffer): Buffer {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv('aes-256-gcm', cipherKey, iv);
  const sealedHead = cipher.update(`${JSON.stringify(head)}\n`);
  return Buffer.concat([iv, sealedHead, cipher.update(body), cipher.final(), cipher.getAuthTag()]);
}

function unseal(sealed: Uint8Array, cipherKey: Buffer): Answer {
  const decipher = createDecipheriv('aes-256-gcm', cipherKey, sealed.subarray(0, IV_BYTES));
  decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
  const plain = Buffer.concat([decipher.update(sealed.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]);
  const end = plain.indexOf('\n');
  return { ...(JSON.parse(plain.toString('utf8', 0, end)) as Omit<Answer, 'body'>), body: plain.subarray(end + 1) };
}

function stillHeld({ id, invocation_id }: Row): Partial<Row> {
  return { id, invocation_id, answer: null };
}

function unknownOutcome(row: Row, reason: string): Problem {
  const detail = `The first call with this key, ${row.invocation_id}, ${reason}. It will not be run again.`;
  return new Problem('skill_failed', detail, { executed: 'unknown', retryable: false });
}

/** Lets a call with an `Idempotency-Key` run once, whichever replicas it reaches. */
export class Idempotency {
  readonly #table: ExpiringTable<Tables>;
  readonly #secrets: () => readonly Buffer[];
  readonly #unreleased = new Set<Row>();

  /** `secrets` are kept outside the store. The first seals new rows, and any may open an old one. */
  constructor(store: Store, secrets: () => readonly Buffer[]) {
    this.#table = new ExpiringTable<Tables>(store, 'idempotency_keys');
    this.#secrets = secrets;
  }

  /** Throws `idempotency_conflict`, `in_progress`, or `skill_failed` if the first call's outcome is unknown. */
  async reserve(call: KeyedCall): Promise<{ reservation: Reservation } | { answer: Answer }> {
    const key = parseKey(call.key);
    const [secret] = this.#secrets();
    if (!secret) throw new Problem('audit_unavailable', 'The gateway has no signing key yet.');
    const { binding, cipherKey } = derive(secret, key, call);
    const row: Row = {
      // No secret goes into the id: after a rotation the row must still be found, or the call would run twice.
      id: rowIdOf(call.caller, call.skill, key),
      expires_at: Date.now() + KEPT_MS,
      invocation_id: call.invocationId,
      deadline: Math.ceil(call.deadline),
      secret_id: idOfSecret(secret),
      binding,
      answer: null,
    };
    const first = await this.#insertOrFind(row).catch((error: unknown) => {
      // The row may have been written all the same.
      this.#releaseLater(row);
      throw error;
    });
    return first ? { answer: this.#answerIn(first, key, call) } : { reservation: this.#reservation(row, cipherKey) };
  }

  #insertOrFind(row: Row): Promise<Row | undefined> {
    return this.#table.use(async (db) => {
      const insert = db
        .insertInto('idempotency_keys')
        .values(row)
        .onConflict((conflict) =>
          conflict.column('id').doUpdateSet(row).where('idempotency_keys.expires_at', '<=', Date.now()),
        )
        .returning('id');
      // It repeats only if the holder releases the key between the two statements.
      while (!(await insert.executeTakeFirst())) {
        const first = await db.selectFrom('idempotency_keys').selectAll().where('id', '=', row.id).executeTakeFirst();
        if (first) return first;
      }
      return undefined;
    });
  }

  #answerIn(first: Row, key: string, call: KeyedCall): Answer {
    const secret = this.#secrets().find((candidate) => idOfSecret(candidate) === first.secret_id);
    if (!secret) throw unknownOutcome(first, 'was sealed with a signing key that this gateway does not hold');
    const { binding, cipherKey } = derive(secret, key, call);
    if (binding !== first.binding) {
      throw new Problem(
        'idempotency_conflict',
        'This key was used with another input. Repeat the same bytes, or use a new key.',
      );
    }
    if (first.answer) return unseal(first.answer, cipherKey);
    if (Date.now() > first.deadline) throw unknownOutcome(first, 'left no answer, so it may or may not have run');
    throw new Problem('in_progress', `The first call with this key, ${first.invocation_id}, is still running.`, {
      executed: 'unknown',
      retryAfterSeconds: 1,
    });
  }

  #reservation(row: Row, cipherKey: Buffer): Reservation {
    return {
      complete: (answer) =>
        this.#table.use(async (db) => {
          await db
            .updateTable('idempotency_keys')
            .set({ answer: seal(answer, cipherKey) })
            .where((stored) => stored.and(stillHeld(row)))
            .execute();
        }),
      release: () =>
        this.#release(row).catch((error: unknown) => {
          this.#releaseLater(row);
          throw error;
        }),
    };
  }

  #release(row: Row): Promise<void> {
    return this.#table.use(async (db) => {
      await db
        .deleteFrom('idempotency_keys')
        .where((stored) => stored.and(stillHeld(row)))
        .execute();
    });
  }

  /** The caller was told that it may retry, so a short outage of the store must not cost it the key for a day. */
  #releaseLater(row: Row): void {
    if (this.#unreleased.size >= MAX_UNRELEASED) return;
    if (this.#unreleased.add(row).size === 1) void this.#releaseAll();
  }

  async #releaseAll(): Promise<void> {
    for (const row of this.#unreleased) {
      while (this.#unreleased.has(row)) {
        await this.#release(row).then(
          () => this.#unreleased.delete(row),
          () => sleep(RETRY_MS, undefined, { ref: false }),
        );
      }
    }
  }
}

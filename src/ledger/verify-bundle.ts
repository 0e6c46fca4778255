import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../api/problem.ts';
import { BUNDLE_FORMAT, type BundleLine } from './export.ts';
import { isEvent, type LedgerEvent } from './events.ts';
import { Findings } from './findings.ts';
import { alteredPart, PARTS, type StoredPayloads } from './group.ts';
import { digestOf } from './merkle.ts';
import type { Claims, Jwks } from './receipt.ts';
import { Trust } from './trust.ts';

type Line<Type> = Extract<BundleLine, { type: Type }>;

/** Checks a bundle in flat memory, against its own keys unless given others. Each of `receipts` must have its record. */
export async function verifyBundle(
  lines: AsyncIterable<string> | Iterable<string>,
  jwks: Jwks | undefined,
  receipts: readonly string[] = [],
): Promise<Findings> {
  let reader: BundleReader | undefined;
  let number = 0;
  for await (const text of lines) {
    number++;
    if (text.trim() === '') continue;
    if (reader) reader.read(text, number);
    else {
      const header = readHeader(text);
      reader = new BundleReader(new Trust(jwks ?? header.jwks), receipts);
    }
  }
  if (!reader) throw new Error('the bundle is empty');
  return reader.finish();
}

function readHeader(text: string): Line<'bundle'> {
  // `trim` also drops a byte order mark.
  if (!text.trim().startsWith('{"type":"bundle"')) {
    throw new Error('this is not a bundle: make one with skillgate audit export --format bundle');
  }
  const header = JSON.parse(text.trim()) as Line<'bundle'>;
  if (header.format === BUNDLE_FORMAT) return header;
  throw new Error(`the bundle has format ${header.format} and this Skillgate reads format ${BUNDLE_FORMAT}`);
}

class BundleReader {
  readonly #trust: Trust;
  readonly #findings = new Findings();
  readonly #contracts = new Set<string>();
  /** By id, the claims of the receipts whose records have yet to come. */
  readonly #awaited: Map<string, Claims>;
  #previousId: string | undefined;
  #prunedBefore = 0;
  #ended = false;

  constructor(trust: Trust, receipts: readonly string[]) {
    this.#trust = trust;
    this.#awaited = new Map(receipts.map((receipt) => trust.check(receipt)).map(({ claims }) => [claims.id, claims]));
  }

  read(text: string, number: number): void {
    let id: string | undefined;
    try {
      const line = JSON.parse(text) as BundleLine;
      if (this.#ended) throw new Error('it follows the end of the bundle');
      if (line.type === 'contract') this.#contracts.add(digestOf(line.contract));
      else if (line.type === 'prune') this.#prune(line);
      else if (line.type === 'end') this.#end(line);
      else if (line.type === 'record') {
        id = line.claims.id;
        this.#record(line);
      } else throw new Error('it is no record, contract, prune or end');
    } catch (error) {
      this.#findings.add({ line: number, id, message: messageOf(error) });
    }
  }

  finish(): Findings {
    if (!this.#ended) this.#findings.add({ message: 'the bundle was cut short' });
    for (const id of this.#awaited.keys()) this.#findings.add({ id, message: 'the bundle lacks this record' });
    this.#findings.keys = [...this.#trust.used];
    return this.#findings;
  }

  #end({ records }: Line<'end'>): void {
    this.#ended = true;
    const { calls } = this.#findings;
    if (records !== calls) throw new Error(`${records} records were exported, and ${calls} are here`);
  }

  #prune({ receipt }: Line<'prune'>): void {
    const record = this.#trust.check(receipt).claims as Claims | LedgerEvent;
    if (!isEvent(record) || record.kind !== 'pruned') throw new Error('its receipt is not that of a prune');
    this.#prunedBefore = Math.max(this.#prunedBefore, record.before);
  }

  #record(line: Line<'record'>): void {
    this.#findings.calls++;
    const { claims, head } = this.#trust.check(line.receipt);
    if (isEvent(claims as Claims | LedgerEvent)) throw new Error('its receipt is not that of a call');
    if (isDeepStrictEqual(this.#awaited.get(claims.id), claims)) this.#awaited.delete(claims.id);
    if (!isDeepStrictEqual(claims, line.claims)) throw new Error('the claims differ from those in the receipt');
    const previousId = this.#previousId;
    this.#previousId = claims.id;
    if (previousId !== undefined && claims.id >= previousId) throw new Error('the record is repeated or out of order');
    if (claims.contract && !this.#contracts.has(claims.contract))
      throw new Error('its contract was changed or removed');

    const payloads: StoredPayloads = {};
    for (const part of PARTS) if (line[part] !== undefined) payloads[part] = Buffer.from(line[part], 'base64');
    const altered = alteredPart(claims, payloads);
    if (altered) throw new Error(`the ${altered} was changed`);
    const missing = PARTS.find((part) => claims[part]?.stored && !payloads[part]);
    if (!missing) return;
    if (head.time >= this.#prunedBefore) throw new Error(`the ${missing} was removed, and no prune accounts for that`);
    this.#findings.withoutPayloads++;
  }
}

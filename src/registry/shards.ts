import { hash } from 'node:crypto';
import type { Logger } from 'pino';
import { z } from 'zod';
import { chainSpecSchema } from '../api/chain.ts';
import { contractSchema, settingsSchema } from '../api/contract-fields.ts';
import { endpointSchema } from '../api/endpoint.ts';
import { grantSpecSchema } from '../api/grant.ts';
import { isJsonObject } from '../api/json.ts';
import { scaleToZeroSchema } from '../api/lifecycle.ts';
import { messageOf } from '../api/problem.ts';
import { canonicalJson } from '../contract/canonical.ts';
import { parseJson } from '../contract/json.ts';
import { keyOf, type Entry } from './entry.ts';
import { repairNoticeSchema, rolloutNoticeSchema } from '../api/notices.ts';
import type { Registry } from './registry.ts';

/** A shard is a ConfigMap whose data holds this key and, under each `keyOf`, one entry as JSON text. */
export const FORMAT_KEY = 'format';
export const FORMAT_VERSION = '1';

/** A schema of the deepest allowed nesting, inside an entry. */
const MAX_ENTRY_DEPTH = 256;

const { steps, output } = chainSpecSchema.shape;
const schema = z.custom(isJsonObject);

const revision = z.object({
  name: z.string(),
  image: z.string().optional(),
  contract: contractSchema
    .extend({ inputSchema: schema, outputSchema: schema })
    .required({ timeoutMs: true, effects: true }),
  target: z.discriminatedUnion('type', [
    z.object({ type: z.literal('pods') }),
    z.object({ type: z.literal('endpoint'), ...endpointSchema.shape }),
    z.object({ type: z.literal('chain'), steps, output }),
  ]),
});

const place = { namespace: z.string(), name: z.string() };

const entrySchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('SkillGrant'), ...place, spec: grantSpecSchema }),
  z
    .object({
      kind: z.enum(['Skill', 'SkillChain']),
      ...place,
      settings: settingsSchema,
      serving: revision.optional(),
      candidate: revision.optional(),
      rollout: rolloutNoticeSchema.optional(),
      scaleToZero: scaleToZeroSchema.optional(),
      repairs: z.array(repairNoticeSchema).optional(),
    })
    .refine(({ serving, candidate }) => serving ?? candidate, 'has no revision'),
]);

export function encodeEntry(entry: Entry): string {
  return canonicalJson(entry);
}

export function decodeEntry(text: string): Entry {
  const result = entrySchema.safeParse(parseJson(text, MAX_ENTRY_DEPTH));
  if (!result.success) throw new Error(z.prettifyError(result.error));
  return result.data as Entry;
}

export function digestOf(text: string): string {
  return hash('sha256', text, 'base64url');
}

/** Feeds shards into a registry. Only entries whose text changed are decoded, and a corrupt one keeps its last form. */
export class ShardReader {
  readonly #registry: Registry;
  readonly #log: Logger;
  /** For each shard, the digest of each of its entries. */
  readonly #shards = new Map<string, Map<string, string>>();

  constructor(registry: Registry, log: Logger) {
    this.#registry = registry;
    this.#log = log;
  }

  /** `data` is undefined when the shard was deleted. */
  update(shard: string, data: Readonly<Record<string, string>> | undefined): void {
    const { [FORMAT_KEY]: format, ...texts } = data ?? { [FORMAT_KEY]: FORMAT_VERSION };
    if (format !== FORMAT_VERSION) {
      this.#log.error({ shard, format }, 'registry shard has an unknown format; keeping its last good entries');
      return;
    }
    const before = this.#shards.get(shard) ?? new Map<string, string>();
    const after = new Map<string, string>();
    for (const [key, text] of Object.entries(texts)) {
      const digest = digestOf(text);
      after.set(key, digest);
      if (before.get(key) !== digest && this.#registry.digestOf(key) !== digest) this.#load(shard, key, text, digest);
    }
    this.#shards.set(shard, after);
    for (const key of before.keys()) {
      // An entry that moves is written to its new shard before it leaves the old one.
      if (!after.has(key) && !this.#shards.values().some((keys) => keys.has(key))) this.#registry.remove(key);
    }
  }

  #load(shard: string, key: string, text: string, digest: string): void {
    try {
      const entry = decodeEntry(text);
      if (keyOf(entry) !== key) throw new Error(`it belongs under ${keyOf(entry)}`);
      this.#registry.put(entry, digest);
    } catch (error) {
      this.#log.error({ shard, key, cause: messageOf(error) }, 'registry entry is corrupt; keeping its last good form');
    }
  }
}

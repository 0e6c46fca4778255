import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { matchesPattern } from '../../api/id.ts';
import type { Json, JsonObject } from '../../api/json.ts';
import { formatPath } from '../../api/located.ts';
import { API_VERSION } from '../../api/names.ts';
import { droppedNulls } from '../../api/nulls.ts';
import { parseResource } from '../../api/parse.ts';
import { messageOf } from '../../api/problem.ts';
import { shellQuote } from '../../api/shell.ts';
import { toYaml } from '../../api/yaml-text.ts';
import { documentOf } from '../../contract/json.ts';
import { admit } from '../../registry/admission.ts';
import { oneLine, printable } from '../caller/terminal.ts';
import { CREDENTIAL_NAME, keysIn, readHeaderFlags, type Credential } from './credentials.ts';
import { checkDomain, domainOf, namer, type Names } from './names.ts';

export interface ImportFlags {
  readonly out?: string;
  readonly force?: boolean;
  readonly only?: string[];
  readonly domain?: string;
  readonly namespace?: string;
  readonly endpoint?: string;
  readonly header?: string[];
  readonly secret?: string;
}

export interface Draft {
  readonly description: string;
  /** Further fields of the spec. */
  readonly fields: JsonObject;
  /** What the source says and the Skill does not enforce or offer. */
  readonly omissions: ReadonlySet<string>;
  readonly inputSchema: Json;
  readonly outputSchema: Json;
  readonly endpoint: JsonObject;
  readonly credentials: readonly Credential[];
}

/** A tool or an operation. */
export interface Candidate {
  /** What its Skill is named after. */
  readonly label: string;
  /** What its source knows it by. */
  readonly key: string;
  /** Throws the reason if it cannot be imported. */
  draft(): Draft;
}

const MAX_DESCRIPTION_LENGTH = 32_768;
const MAX_KNOWN_LIMITS = 64;
/** Anything shorter turns up in ordinary text. */
const SHORTEST_KEY = 8;

/** As a mapping, a schema would lose its nulls and some numbers' digits on the way through kubectl. */
function portable(schema: Json): Json {
  const isFragile = droppedNulls(schema).length > 0 || documentOf(schema).hasExactNumbers;
  return isFragile ? `${JSON.stringify(schema, undefined, 2)}\n` : schema;
}

/** Throws unless `lint` would accept the result. */
function manifestOf(draft: Draft, { name, id }: Names, secret: string, namespace: string | undefined): JsonObject {
  const headers = draft.credentials.map(({ header, key }) => ({ name: header, secretKeyRef: { name: secret, key } }));
  const manifest = {
    apiVersion: API_VERSION,
    kind: 'Skill',
    metadata: { name, ...(namespace !== undefined && { namespace }) },
    spec: {
      id,
      description: draft.description.trim().slice(0, MAX_DESCRIPTION_LENGTH).toWellFormed(),
      ...draft.fields,
      ...(draft.omissions.size > 0 && { knownLimits: [...draft.omissions].slice(0, MAX_KNOWN_LIMITS) }),
      endpoint: { ...draft.endpoint, ...(headers.length > 0 && { headers }) },
      inputSchema: portable(draft.inputSchema),
      outputSchema: portable(draft.outputSchema),
    },
  };
  const parsed = parseResource(manifest);
  const [fault] = 'faults' in parsed ? parsed.faults : admit(parsed.resource);
  if (fault) throw new Error(`${formatPath(fault.path)}: ${fault.message}`);
  return manifest;
}

async function writeAll(texts: ReadonlyMap<string, string>, folder: string, force: boolean): Promise<void> {
  const changed = new Map<string, string>();
  for (const [name, text] of texts) {
    const path = join(folder, `${name}.yaml`);
    const old = existsSync(path) ? await readFile(path, 'utf8') : undefined;
    if (old === text) continue;
    if (old !== undefined && !force)
      throw new Error(`${path} exists and differs, so nothing was written: add --force, or name another folder`);
    changed.set(path, text);
  }
  await mkdir(folder, { recursive: true });
  for (const [path, text] of changed) await writeFile(path, text, { flag: force ? 'w' : 'wx' });
}

function secretAdvice(secret: string, credentials: Iterable<Credential>, namespace: string | undefined): string {
  const values = [...credentials].map(({ key, form }) => `--from-literal=${shellQuote(`${key}=${form}`)}`);
  const command = ['kubectl', ...(namespace ? ['-n', namespace] : []), 'create secret generic', secret, ...values];
  return `They read headers from a Secret, which you make with:\n\n  ${command.join(' ')}\n`;
}

/** Writes a Skill for each candidate that can be one, and names the others. */
export async function importAll(title: string, candidates: readonly Candidate[], flags: ImportFlags): Promise<void> {
  const domain = checkDomain(flags.domain ?? domainOf(title));
  const { out, only = ['*'], namespace, secret = `${domain}-credentials` } = flags;
  const { credentials: given, sent } = readHeaderFlags(flags.header);
  const keys = keysIn(sent.filter(([name]) => CREDENTIAL_NAME.test(name))).filter((key) => key.length >= SHORTEST_KEY);
  const nameOf = namer(
    domain,
    candidates.map(({ label }) => label),
  );
  const wanted = candidates.filter(({ label, key }) =>
    only.some((pattern) => matchesPattern(pattern, label) || matchesPattern(pattern, key)),
  );
  if (wanted.length === 0) throw new Error(flags.only ? 'no name matches --only' : 'there is nothing to import');

  const texts = new Map<string, string>();
  const needed = new Map<string, Credential>();
  for (const candidate of wanted) {
    try {
      const names = nameOf(candidate.label, candidate.key);
      if (texts.has(names.name)) throw new Error('it is listed twice');
      const draft = candidate.draft();
      const byHeader = new Map([...draft.credentials, ...given].map((each) => [each.header.toLowerCase(), each]));
      const credentials = [...byHeader.values()];
      const text = toYaml(manifestOf({ ...draft, credentials }, names, secret, namespace));
      if (keys.some((key) => text.includes(key))) throw new Error('it repeats a credential given with --header');
      texts.set(names.name, text);
      for (const credential of credentials) needed.set(credential.key, credential);
    } catch (error) {
      console.error(printable(oneLine(`Left out ${candidate.key}: ${messageOf(error)}`)));
      process.exitCode = 1;
    }
  }

  if (out === undefined) process.stdout.write([...texts.values()].join('---\n'));
  else if (texts.size > 0) await writeAll(texts, out, flags.force ?? false);
  console.error(`Imported ${texts.size} of ${wanted.length} as Skills${out === undefined ? '' : ` into ${out}`}.`);
  if (needed.size > 0) console.error(secretAdvice(secret, needed.values(), namespace));
}

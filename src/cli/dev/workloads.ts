import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { isJsonObject, type JsonObject } from '../../api/json.ts';
import type { LoadedSecret } from '../../api/manifests.ts';
import { ANNOTATIONS } from '../../api/names.ts';
import type { Skill } from '../../api/resources.ts';
import { endpointTrouble } from '../../controller/policy/endpoint.ts';
import type { Secrets } from '../../invoke/ports.ts';
import { shellQuote } from '../../api/shell.ts';
import { printable } from '../caller/terminal.ts';
import type { Launch } from './processes.ts';

const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

/** Says how a Skill runs on this machine, and stands in for a cluster's Secrets with those in the folder. */
export class Workloads implements Secrets {
  secrets: readonly LoadedSecret[] = [];

  readonly #bin: string;
  readonly #allowed: readonly string[];

  constructor(dataDir: string, allowedEndpoints: readonly string[]) {
    this.#bin = resolve(dataDir, 'bin');
    this.#allowed = [...LOOPBACK, ...allowedEndpoints];
    const self = [process.execPath, process.argv[1] ?? ''].map(shellQuote).join(' ');
    mkdirSync(this.#bin, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.#bin, 'skillgate'), `#!/bin/sh\nexec ${self} "$@"\n`, { mode: 0o700 });
  }

  async read(namespace: string, name: string, key: string): Promise<string> {
    const value = this.#secret(namespace, name)[key];
    if (value === undefined) throw new Error(`no Secret ${name} with key ${key} is among the files`);
    return value;
  }

  /** Why the skill cannot run here, if it cannot. */
  obstacle({ metadata, spec }: Skill): string | undefined {
    if (spec.container && !metadata.annotations?.[ANNOTATIONS.devCommand]) {
      return `a container needs a cluster; to run it here, annotate it with ${ANNOTATIONS.devCommand}`;
    }
    const rules = { namespace: metadata.namespace, allowed: this.#allowed, serviceNamed: () => undefined };
    if (!spec.endpoint || !endpointTrouble(spec.endpoint.url, rules)) return undefined;
    return `its endpoint is not on loopback; to call it, add --allow-endpoint ${new URL(spec.endpoint.url).hostname}`;
  }

  /** Stands in for an image's digest: the text of the files that the dev command names. */
  fingerprint({ metadata }: Skill, file: string): string {
    const command = metadata.annotations?.[ANNOTATIONS.devCommand];
    if (!command) return '';
    const named = command.split(/\s+/).map((word) => resolve(dirname(file), word.slice(0, 255)));
    const files = named.filter(
      (path) => path.startsWith(resolve(dirname(file))) && statSync(path, { throwIfNoEntry: false })?.isFile(),
    );
    return [command, ...files.map((path) => readFileSync(path, 'utf8'))].join('\n');
  }

  launchOf({ metadata, spec }: Skill, file: string, revision: string): Launch | undefined {
    if (spec.endpoint) return undefined;
    const { SKILLGATE_DATABASE_URL: _database, ...inherited } = process.env;
    const path = [this.#bin, dirname(process.execPath), inherited.PATH].join(delimiter);
    const env = { ...inherited, PATH: path, ...this.#variables(metadata.namespace, spec.container) };
    const log = (line: string): void => console.error(`[${metadata.name}] ${printable(line)}`);
    const base = { cwd: dirname(file), env, log };
    if (!spec.sandbox) return { ...base, command: metadata.annotations?.[ANNOTATIONS.devCommand] ?? '' };

    const source = join(this.#bin, `${revision}.source`);
    writeFileSync(source, spec.sandbox.source);
    return {
      ...base,
      command: `exec skillgate run --source ${shellQuote(source)} --memory-mb ${spec.sandbox.memoryMb}`,
    };
  }

  #secret(namespace: string, name: unknown): Readonly<Record<string, string>> {
    return this.secrets.find((secret) => secret.namespace === namespace && secret.name === name)?.data ?? {};
  }

  /** A variable whose Secret is not among the files keeps the value that `dev` itself was given. */
  #variables(namespace: string, container: Skill['spec']['container']): Record<string, string> {
    const member = (object: JsonObject, key: string): JsonObject => (isJsonObject(object[key]) ? object[key] : {});
    const variables: Record<string, string> = {};
    for (const source of container?.envFrom ?? [])
      Object.assign(variables, this.#secret(namespace, member(source, 'secretRef').name));
    for (const variable of container?.env ?? []) {
      const { name, key } = member(member(variable, 'valueFrom'), 'secretKeyRef');
      const value = variable.value ?? this.#secret(namespace, name)[key as string];
      if (typeof value === 'string') variables[variable.name as string] = value;
    }
    return variables;
  }
}

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** On every namespace that the suite makes, so that it can remove them all. */
export const SUITE_LABEL = 'skillgate.dev/e2e';

export const WAIT_SECONDS = 90;

/** Options for `expect.poll` and `vi.waitFor`. */
export const PATIENTLY = { timeout: WAIT_SECONDS * 1000, interval: 250 };

export function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`Set ${name}: see "End-to-end tests" in docs/install.md.`);
  return value;
}

export async function run(program: string, args: string[], stdin?: string): Promise<string> {
  const running = promisify(execFile)(program, args, { maxBuffer: 64 * 2 ** 20 });
  running.child.stdin!.end(stdin);
  return (await running).stdout;
}

export const namesOf = (objects: any[]): string[] => objects.map(({ metadata }) => metadata.name);

/** kubectl, bound to one namespace. */
export class Namespace {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }

  /** Every pod of the suite must meet the restricted Pod Security level. */
  async create(): Promise<void> {
    const labels = { [SUITE_LABEL]: 'true', 'pod-security.kubernetes.io/enforce': 'restricted' };
    await this.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: this.name, labels } });
  }

  kubectl(...args: string[]): Promise<string> {
    return run('kubectl', ['--namespace', this.name, ...args]);
  }

  async apply(...items: object[]): Promise<void> {
    const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
    await run('kubectl', ['--namespace', this.name, 'apply', '--filename=-'], list);
  }

  async patch(object: string, patch: object): Promise<void> {
    await this.kubectl('patch', object, '--type=merge', '--patch', JSON.stringify(patch));
  }

  async get(...args: string[]): Promise<any> {
    return JSON.parse(await this.kubectl('get', ...args, '--output=json'));
  }

  async pods(selector: string): Promise<any[]> {
    return (await this.get('pods', '--selector', selector)).items;
  }

  async condition(object: string, type: string): Promise<any> {
    return (await this.get(object)).status?.conditions?.find((condition) => condition.type === type);
  }

  /** Takes names such as `skill/echo`. If the wait fails, the error says what each object's status does. */
  async waitFor(condition: string, ...objects: string[]): Promise<void> {
    try {
      await this.kubectl('wait', `--for=condition=${condition}`, `--timeout=${WAIT_SECONDS}s`, ...objects);
    } catch (cause) {
      const columns = 'NAME:.metadata.name,MESSAGES:.status.conditions[*].message';
      const status = await this.kubectl('get', ...objects, `--output=custom-columns=${columns}`);
      throw new Error(`Not ${condition} in ${WAIT_SECONDS} s:\n${status}`, { cause });
    }
  }

  /** Applies Skillgate resources and waits until each is Ready. */
  async publish(...resources: any[]): Promise<void> {
    await this.apply(...resources);
    await this.waitFor('Ready', ...resources.map(({ kind, metadata }) => `${kind}/${metadata.name}`));
  }

  /** Frees the node for the next file, without waiting for the namespace to go. */
  async remove(): Promise<void> {
    await this.kubectl('delete', 'namespace', this.name, '--wait=false');
  }
}

import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { issueDevToken } from '../../src/identity/dev-issuer.ts';

export const CLI = join(import.meta.dirname, '../../src/cli/main.ts');

/** Runs one command to its end. */
export function skillgate(args, options = {}) {
  return new Promise((resolve) => {
    const env = { ...process.env, ...options.env };
    execFile(process.execPath, [CLI, ...args], { maxBuffer: 1e9, ...options, env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

export function resource(kind, name, spec, metadata = {}) {
  return { apiVersion: 'skillgate.dev/v1alpha1', kind, metadata: { name, namespace: 'default', ...metadata }, spec };
}

export const idOf = (name) => `test:run:${name}:v1`;

const contract = (name) => ({ id: idOf(name), description: `The ${name} skill.`, inputSchema: {}, outputSchema: {} });

/** A pure Skill with the id `idOf(name)` and open schemas, unless `spec` says otherwise. */
export const skill = (name, spec, metadata) =>
  resource('Skill', name, { ...contract(name), effects: 'none', ...spec }, metadata);
export const chain = (name, spec, metadata) => resource('SkillChain', name, { ...contract(name), ...spec }, metadata);
export const grant = (name, spec, metadata) => resource('SkillGrant', name, spec, metadata);

async function answerOf(response) {
  const text = await response.text();
  const body = response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : undefined;
  const { status, headers } = response;
  return { status, headers, text, body, id: headers.get('skill-invocation-id'), receipt: headers.get('skill-receipt') };
}

/** Calls a gateway that trusts the dev tokens of `dataDir`, by default as the agent `tester`. */
export async function clientOf(url, dataDir) {
  const token = (agent, permissions = []) => issueDevToken(dataDir, agent, permissions, 3600);
  const [tester, auditor] = [await token('tester'), await token('auditor', ['audit:read'])];
  const send = async (path, { token: bearer = tester, headers, ...init } = {}) => {
    const authorization = bearer === null ? {} : { authorization: `Bearer ${bearer}` };
    return answerOf(await fetch(url + path, { ...init, headers: { ...authorization, ...headers } }));
  };

  return {
    url,
    data: dataDir,
    tester,
    auditor,
    token,
    send,
    /** `input` is sent as it is if it is text or bytes. `token: null` sends none. */
    call(id, input = {}, options = {}) {
      const body = typeof input === 'string' || input instanceof Uint8Array ? input : JSON.stringify(input);
      return send(`/skills/${id.includes(':') ? id : idOf(id)}/invoke`, { method: 'POST', body, ...options });
    },
    record: async (id) => (await send(`/invocations/${id}`, { token: auditor })).body,
    records: async (query = '') =>
      (await send(`/invocations?limit=1000&${query}`, { token: auditor })).body.invocations,
  };
}

/** Starts the real `skillgate dev` on `resources`, or on an existing `dir`. */
export async function startDev({ resources = [], dir, data, args = [], env = {} } = {}) {
  const root = mkdtempSync(join(tmpdir(), 'skillgate-dev-'));
  const folder = dir ?? join(root, 'skills');
  const dataDir = data ?? join(root, 'data');
  const write = (items, file = 'skills.yaml') => {
    const text = typeof items === 'string' ? items : items.map((item) => JSON.stringify(item)).join('\n---\n');
    writeFileSync(join(root, 'draft'), text);
    renameSync(join(root, 'draft'), join(folder, file));
  };
  if (!dir) {
    mkdirSync(folder);
    write(resources);
  }

  const command = [CLI, 'dev', folder, '--port', '0', '--data', dataDir, ...args];
  const child = spawn(process.execPath, command, { env: { ...process.env, ...env } });
  const exited = once(child, 'exit');
  let output = '';
  const url = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (chunk) => {
        output += chunk;
        const found = /SKILLGATE_URL=(\S+)/.exec(output);
        if (found) resolve(found[1]);
      });
    }
    void exited.then(() => reject(new Error(`dev ended early:\n${output}`)));
  });

  return {
    ...(await clientOf(url, dataDir)),
    dir: folder,
    pid: child.pid,
    write,
    output: () => output,
    async kill(signal = 'SIGKILL') {
      child.kill(signal);
      return (await exited)[0];
    },
    async stop() {
      child.kill('SIGKILL');
      await exited;
      rmSync(root, { recursive: true, force: true });
    },
  };
}

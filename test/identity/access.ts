import { randomUUID } from 'node:crypto';
import { grantSpecSchema } from '../../src/api/grant.ts';
import { createAuthorizer } from '../../src/identity/authorizer.ts';
import { Registry } from '../../src/registry/registry.ts';

export const PAY = { id: 'bank:send:money:v1.2', namespace: 'bank', requiredPermissions: ['pay', 'read'] };
export const OPEN = { id: 'bank:get:rate:v1', namespace: 'bank', requiredPermissions: [] };

export function agent(name = randomUUID(), permissions) {
  const id = `agent:${name}`;
  return { name, id, subjects: [id], permissions: permissions && new Set(permissions) };
}

/** One registry, a new caller, and an authorizer for each store handle, as replicas have. */
export function setUp(stores, requireSignatures = false) {
  const registry = new Registry();
  const caller = agent();
  const replicas = stores.map((store) =>
    createAuthorizer({ registry, namespace: 'skillgate', store, requireSignatures }),
  );
  return {
    registry,
    caller,
    replicas,
    authorizer: replicas[0],
    grant: (path, spec = {}) => {
      const [namespace, name] = path.split('/');
      const defaults = { subjects: [{ agent: caller.name }], skills: ['*'], permissions: ['pay', 'read'] };
      registry.put({ kind: 'SkillGrant', namespace, name, spec: grantSpecSchema.parse({ ...defaults, ...spec }) });
    },
    call: async ({ as = caller, skill = PAY, replica = 0, ...attempt } = {}) => {
      const request = { method: 'POST', path: '/', body: Buffer.alloc(0) };
      return replicas[replica].permit(as, skill).admit({ request, input: {}, cost: 0, ...attempt });
    },
  };
}

export const outcomeOf = (call) =>
  call.then(
    () => 'ok',
    (error) => error.code ?? Promise.reject(error),
  );

export const countOutcomes = async (calls) => {
  const counts = {};
  for (const outcome of await Promise.all(calls.map(outcomeOf))) counts[outcome] = (counts[outcome] ?? 0) + 1;
  return counts;
};

import type { Subject } from '../api/grant.ts';

/** Keeps a name printable and free of the separator, so that two names never give one string. */
function escape(name: string): string {
  return name.toWellFormed().replace(/[^!-~]|[%#]/gu, encodeURIComponent);
}

/** The one name under which grants and callers meet. Each kind of subject has its own prefix. */
export function nameOf(subject: Subject): string {
  const { serviceAccount, agent, namespace, issuer = '', group } = subject;
  if (serviceAccount) return `system:serviceaccount:${escape(serviceAccount.namespace)}:${escape(serviceAccount.name)}`;
  if (agent !== undefined) return `agent:${escape(agent)}`;
  if (namespace !== undefined) return `namespace:${escape(namespace)}`;
  if (group !== undefined) return `group:${escape(issuer)}#${escape(group)}`;
  return `oidc:${escape(issuer)}#${escape(subject.subject ?? '')}`;
}

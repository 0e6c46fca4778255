import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

export interface Credentials {
  readonly server: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly tls: Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'rejectUnauthorized' | 'servername'>;
  readonly proxyUrl?: string;
  /** The namespace of a kubeconfig's current context. */
  readonly namespace?: string;
}

/** Reads its files afresh on every call, since tokens and certificates rotate. */
export type CredentialSource = () => Promise<Credentials>;

const SERVICE_ACCOUNT_DIR = '/var/run/secrets/kubernetes.io/serviceaccount';

export function defaultCredentials(): CredentialSource {
  const { KUBECONFIG, KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = process.env;
  if (!KUBECONFIG && host) return podCredentials(`https://${isIPv6(host) ? `[${host}]` : host}:${port}`);
  return kubeconfigCredentials(KUBECONFIG || join(homedir(), '.kube', 'config'));
}

export function podCredentials(server: string, directory: string = SERVICE_ACCOUNT_DIR): CredentialSource {
  return async () => ({
    server,
    headers: { authorization: `Bearer ${(await readFile(join(directory, 'token'), 'utf8')).trim()}` },
    tls: { ca: await readFile(join(directory, 'ca.crt')) },
  });
}

/** `paths` lists files as `KUBECONFIG` does. */
export function kubeconfigCredentials(paths: string): CredentialSource {
  return async () => {
    // Even this module loads every generated API class, at a cost in memory that a pod need not pay.
    const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
    const config = new KubeConfig();
    for (const path of paths.split(delimiter).filter(Boolean)) {
      const part = new KubeConfig();
      part.loadFromFile(path);
      // As in kubectl, the first file to define a name wins. The library's own merge throws instead.
      config.clusters.push(...part.clusters);
      config.users.push(...part.users);
      config.contexts.push(...part.contexts);
      config.currentContext ||= part.currentContext;
    }
    const cluster = config.getCurrentCluster();
    if (!cluster) throw new Error(`${paths} has no current context: choose one with kubectl config use-context`);
    const options: RequestOptions = {};
    await config.applyToHTTPSOptions(options);
    const { ca, cert, key, rejectUnauthorized = true, servername, headers } = options;
    return {
      server: cluster.server,
      headers: headers as Record<string, string>,
      tls: { ca, cert, key, rejectUnauthorized, servername },
      proxyUrl: cluster.proxyUrl,
      namespace: config.getContextObject(config.currentContext)?.namespace,
    };
  };
}

import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

export interface ControlPlane {
  readonly server: string;
  /** Removed when the run ends. */
  readonly directory: string;
  /** The API server's certificate, followed by its authority's. */
  readonly certFile: string;
  readonly keyFile: string;
  readonly adminToken: string;
}

/** `user` is a kubeconfig's user, such as `{ token }`. Gives the file's path. */
export function writeKubeconfig(plane: ControlPlane, user: object, path = join(plane.directory, randomUUID())) {
  const config = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': 'test',
    clusters: [{ name: 'test', cluster: { server: plane.server, 'certificate-authority': plane.certFile } }],
    users: [{ name: 'test', user }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
  };
  writeFileSync(path, JSON.stringify(config), { mode: 0o600 });
  return path;
}

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePorts } from '../../test/support/daemon.ts';
import { send } from './load.ts';
import { CORES } from './machine.ts';
import { ANSWER } from './quote.ts';
import type { Run } from './run.ts';

const NEVER = 1_000_000_000;
/** As root, nginx looks up a group `nobody`, which Debian lacks. */
const USER = process.getuid?.() === 0 ? 'user root root;' : '';

/** One process with no log, whose files are all in a temporary folder. */
async function startNginx(run: Run, core: number, locations: string, upstream = '') {
  const [folder, [port]] = [run.folder(), await freePorts(1)];
  const paths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((use) => `${use}_temp_path ${folder}/${use};`);
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off;
    master_process off;
    ${USER}
    pid ${folder}/pid;
    events { worker_connections 2048; }
    http {
      ${paths.join('\n')}
      access_log off;
      client_max_body_size 0;
      default_type application/json;
      keepalive_requests ${NEVER};
      ${upstream}
      server { listen 127.0.0.1:${port}; ${locations} }
    }`,
  );
  const server = run.start(['nginx', '-e', 'stderr', '-c', join(folder, 'nginx.conf')], { core });
  const url = `http://127.0.0.1:${port}`;
  await server.until(() => send({ url }));
  return { server, url };
}

/** A skill that costs next to nothing: it gives the same quote whatever it is asked. */
export function startSkill(run: Run) {
  return startNginx(run, CORES.load, `location / { return 200 '${ANSWER}'; }`);
}

/** The floor for any gateway: it forwards bytes, and checks and records nothing. */
export function startProxy(run: Run, skillUrl: string) {
  return startNginx(
    run,
    CORES.measured,
    'location / { proxy_pass http://skill; proxy_http_version 1.1; proxy_set_header Connection ""; }',
    `upstream skill { server ${new URL(skillUrl).host}; keepalive 128; keepalive_requests ${NEVER}; }`,
  );
}

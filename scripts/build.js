// Builds beside dist and then swaps it in, since a running `npm start` still loads modules and pages from there.
import { execSync } from 'node:child_process';
import { chmodSync, existsSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { buildPortal } from './build-portal.js';

const staging = mkdtempSync('dist-');
try {
  execSync(`tsc --noCheck --outDir ${staging}/new`, { stdio: 'inherit' });
  await buildPortal(`${staging}/new/portal`);
  // `npm install --global .` links to this file, and sets its mode only once.
  chmodSync(`${staging}/new/cli/main.js`, 0o755);
  if (existsSync('dist')) renameSync('dist', `${staging}/old`);
  renameSync(`${staging}/new`, 'dist');
} finally {
  rmSync(staging, { recursive: true });
}

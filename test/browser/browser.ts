import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const PROGRAMS = ['chromium', 'chromium-browser', 'google-chrome'];

/** A name for the loopback address that the browser does not trust as it does `localhost`. */
export const PLAIN_HOST = 'gateway.test';

function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function launch() {
  const folders = process.env.PATH.split(delimiter);
  const executablePath = PROGRAMS.flatMap((name) => folders.map((folder) => join(folder, name))).find(isProgram);
  if (!executablePath) throw new Error('Install Chromium (Debian: apt-get install chromium) and put it on PATH.');
  const args = ['--disable-gpu', '--disable-quic', `--host-resolver-rules=MAP ${PLAIN_HOST} 127.0.0.1`];
  return chromium.launch({ executablePath, args });
}

/** A new tab at the portal. `faults` collects uncaught errors, policy violations and requests to other hosts. */
export async function openPortal(browser, url, options = {}) {
  const page = await browser.newPage(options);
  const faults = [];
  page.setDefaultTimeout(15_000);
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()),
  );
  page.on(
    'request',
    (request) => request.url().startsWith('http') && !request.url().startsWith(url) && faults.push(request.url()),
  );
  await page.goto(`${url}/docs`);
  return {
    page,
    faults,
    async signIn(token) {
      await page.getByLabel('Token').fill(token);
      await page.keyboard.press('Enter');
      await page.getByRole('button', { name: 'Sign out' }).waitFor();
    },
    visit: (route) => page.goto(`${url}/docs#/${route}`),
    /** The text of the card or block with this accessible name. */
    read: (name) => page.getByLabel(name, { exact: true }).innerText(),
  };
}

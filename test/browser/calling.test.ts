import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { chain, idOf, skill, startDev } from '../support/dev.ts';
import { startSkills } from '../support/skill-server.ts';
import { launch, openPortal, PLAIN_HOST } from './browser.ts';

const MARKUP = '<img src=x onerror="alert(1)"><b id="injected">bold</b>';
const BIG = '9007199254740993';

let dev, skills, browser, portal, page;
const button = (name) => page.getByRole('button', { name, exact: true });
const shown = (text) => page.getByText(text).first().waitFor();

beforeAll(async () => {
  skills = await startSkills({ echo: (_input, { body }) => body, send: () => ({ sent: true }) });
  const echo = skills.endpoint('echo');
  const resources = [
    skill('parcel', {
      description: 'Prices a parcel for shipping.',
      owner: 'logistics',
      knownLimits: ['No freight.'],
      inputSchema: { type: 'object', required: ['grams'], properties: { grams: { type: 'integer', minimum: 1 } } },
      verificationHooks: [{ name: 'light', expression: '$.grams < 1000' }],
      ...echo,
    }),
    skill('echo', { description: MARKUP, displayName: MARKUP, owner: MARKUP, knownLimits: [MARKUP], ...echo }),
    skill('send', { effects: 'write', ...skills.endpoint('send') }),
    skill('admin', { requiredPermissions: ['admin'], ...echo }),
    skill('login', {
      inputSchema: { type: 'object', properties: { key: { type: 'string', writeOnly: true } } },
      ...echo,
    }),
    chain('order', {
      inputSchema: { type: 'object', properties: { grams: { type: 'integer' } } },
      steps: [
        { skill: 'echo', input: { note: 'first' }, outputAs: 'noted' },
        { skill: 'parcel', input: { grams: '{{input.grams}}' }, outputAs: 'priced' },
      ],
    }),
    ...Array.from({ length: 20 }, (_, index) => skill(`unused-${index}`, echo)),
  ];
  [dev, browser] = await Promise.all([startDev({ resources }), launch()]);
});
afterAll(() => Promise.all([browser?.close(), dev?.stop(), skills.close()]));

beforeEach(async () => {
  portal = await openPortal(browser, dev.url);
  page = portal.page;
});
afterEach(async () => {
  await page.close();
  expect(portal.faults).toEqual([]);
});

async function call(name, input) {
  await portal.visit(`skills/${idOf(name)}`);
  await page.getByLabel('Input', { exact: true }).fill(input);
  await button('Call').click();
}

test('by keyboard alone: sign in, find a skill, call it, open the invocation and check its receipt', async () => {
  const { keyboard } = page;
  async function tabTo(target) {
    await target.waitFor();
    for (let presses = 0; presses < 40; presses++) {
      if (await target.evaluate((element) => element.matches(':focus'))) return;
      await keyboard.press('Tab');
    }
    throw new Error(`the Tab key never reaches ${target}`);
  }
  await tabTo(page.getByLabel('Token'));
  await keyboard.insertText(dev.tester);
  await keyboard.press('Enter');

  await tabTo(page.getByRole('searchbox'));
  await keyboard.type('shipping price');
  await expect.poll(() => page.getByRole('heading', { level: 2 }).allInnerTexts()).toEqual(['parcel']);
  await tabTo(page.getByRole('link', { name: 'parcel' }));
  await keyboard.press('Enter');

  await shown('No calls yet');
  expect(await portal.read('Known limits')).toContain('No freight.');
  expect(await portal.read('About')).toContain('logistics');
  await tabTo(button('Call'));
  await keyboard.press('Enter');
  expect(JSON.parse(await portal.read('Answer'))).toEqual({ grams: 1 });
  expect(await portal.read('Measured P95')).toMatch(/\d m?s\s+Timeout/);

  await tabTo(page.getByRole('link', { name: 'Open the invocation' }));
  await keyboard.press('Enter');
  await shown('Verified in this browser');
  expect(await portal.read('Receipt')).toContain('The output matches its signed digest.');
  expect(await portal.read('Calls')).toContain('light: passed');
});

describe('signing in', () => {
  test('a wrong token is refused with the reason, and signing out forgets a right one', async () => {
    await page.getByLabel('Token').fill(`${dev.tester.slice(0, -8)}AAAAAAAA`);
    await button('Sign in').click();
    expect(await page.getByRole('alert').innerText()).toMatch(/token/);
    await portal.signIn(`Bearer ${dev.tester} `);
    await page.reload();
    await button('Sign out').click();
    await page.reload();
    await button('Sign in').waitFor();
  });

  test('shows only what the token may see', async () => {
    const { id } = await dev.call('admin', {}, { token: await dev.token('root', ['admin']) });
    await portal.signIn(dev.tester);
    await button('Show more').click();
    await expect.poll(() => page.getByRole('heading', { level: 2 }).count()).toBe(25);
    expect(await page.getByRole('main').innerText()).not.toContain('admin');
    await portal.visit(`skills/${idOf('admin')}`);
    await shown('Not allowed');
    await portal.visit(`invocations/${id}`);
    await shown('Not found');
  });
});

describe('a signed-in reader', () => {
  beforeEach(() => portal.signIn(dev.auditor));

  test('sees the figures and calls of a skill that it may only audit', async () => {
    await dev.call('admin', {}, { token: await dev.token('operator', ['admin']) });
    await portal.visit(`skills/${idOf('admin')}`);
    await shown('Measured P95');
    await shown('agent:operator');
    expect(await button('Call').count()).toBe(0);
  });

  test('sees markup as text and big integers with all their digits', async () => {
    const input = `{"id": ${BIG}, "text": ${JSON.stringify(MARKUP)}}`;
    const expected = `{\n  "id": ${BIG},\n  "text": ${JSON.stringify(MARKUP)}\n}`;
    const injected = () => page.locator('#injected, main img').count();
    await shown(MARKUP);
    expect(await injected()).toBe(0);
    await call('echo', input);
    expect(await portal.read('Answer')).toBe(expected);
    expect(skills.calls.echo.at(-1).body).toContain(BIG);
    expect(await portal.read('Known limits')).toContain(MARKUP);
    expect(await injected()).toBe(0);
    await page.getByRole('link', { name: 'Open the invocation' }).click();
    expect([await portal.read('Recorded input'), await portal.read('Recorded output')]).toEqual([expected, expected]);
    expect(await injected()).toBe(0);
  });

  test('can paste the curl line into a shell, whatever the input holds', async () => {
    const text = `it's $HOME \`id\` "quoted"`;
    await call('echo', JSON.stringify({ text }, null, 2));
    const env = { PATH: process.env.PATH, SKILLGATE_TOKEN: dev.tester };
    const { stdout } = await promisify(execFile)('sh', ['-c', await portal.read('curl command')], { env });
    expect(JSON.parse(stdout)).toEqual({ text });
  });

  test('can try a write without running it', async () => {
    await portal.visit(`skills/${idOf('send')}`);
    await button('Dry run').click();
    await shown('202 dry_run');
    expect(skills.calls.send).toHaveLength(0);
    await button('Call for real').click();
    await shown('200 ok');
    expect(skills.calls.send).toHaveLength(1);
  });

  test('follows a common failure to its invocations, and filters them', async () => {
    await dev.call('parcel', { grams: 5000 }, { headers: { 'x-session-id': 'heavy' } });
    await call('parcel', '{"grams": 0}');
    await shown('400 invalid_input');
    await page.getByLabel('Common failures').getByRole('link', { name: 'invalid_input' }).waitFor();
    await page.getByLabel('Common failures').getByRole('link', { name: 'verification_failed' }).click();
    const outcomes = () => page.locator('tbody .badge').allInnerTexts();
    await expect.poll(outcomes).toEqual(['verification_failed']);
    expect(await page.getByLabel('Outcome').inputValue()).toBe('verification_failed');

    await page.getByLabel('Outcome').selectOption('invalid_input');
    await page.getByLabel('From').fill('2020-01-01T00:00');
    await button('Apply').click();
    await expect.poll(outcomes).toEqual(['invalid_input']);
    await page.getByLabel('Session').fill('heavy');
    await page.keyboard.press('Enter');
    await shown('No invocation matches');
  });

  test("sees a chain as a tree, with the failed step's verdict and the output that was withheld", async () => {
    await portal.visit(`invocations/${(await dev.call('order', { grams: 7000 })).id}`);
    const steps = page.getByLabel('Calls').locator('[aria-level="2"]');
    await expect.poll(() => steps.count()).toBe(2);
    await steps.filter({ hasText: 'light: failed' }).click();
    await shown('withheld from the caller');
    expect(JSON.parse(await portal.read('Recorded output'))).toEqual({ grams: 7000 });
    await shown('The output matches its signed digest.');
  });

  test('sees no secret, and a check of the redacted copy', async () => {
    await portal.visit(`invocations/${(await dev.call('login', { key: 'hunter2-secret' })).id}`);
    await shown('The redacted input matches its signed digest.');
    expect(await page.content()).not.toContain('hunter2');
  });

  test('is told when the gateway does not answer, and can try again', async () => {
    await page.context().setOffline(true);
    await page.getByRole('link', { name: 'Invocations' }).click();
    await shown('The gateway did not answer');
    await page.context().setOffline(false);
    await button('Try again').click();
    await page.getByRole('alert').waitFor({ state: 'detached' });
  });
});

describe.each([
  ['with WebCrypto', '127.0.0.1', true],
  ['on plain HTTP', PLAIN_HOST, false],
])('the receipt check %s', (_name, host, secure) => {
  test('passes the true record and names what was changed in any other', async () => {
    await page.close();
    portal = await openPortal(browser, dev.url.replace('127.0.0.1', host));
    page = portal.page;
    expect(await page.evaluate('isSecureContext')).toBe(secure);
    await portal.signIn(dev.auditor);
    const [record, other] = [await dev.record((await dev.call('echo', { n: 1 })).id), await dev.call('echo', { n: 2 })];
    await portal.visit(`invocations/${record.id}`);
    await shown('Verified in this browser');

    const output = { ...record.payloads.output, base64: btoa('{"n":2}') };
    const changes = {
      "The record's agent is not": { agent: 'someone-else' },
      "The record's id is not": { receipt: other.receipt },
      'The output is not': { payloads: { ...record.payloads, output } },
      'The signature does not match': {
        receipt: record.receipt.split('.').with(2, other.receipt.split('.')[2]).join('.'),
      },
    };
    for (const [reason, change] of Object.entries(changes)) {
      await page.route(`**/invocations/${record.id}`, (route) => route.fulfill({ json: { ...record, ...change } }));
      await page.reload();
      expect(await page.getByRole('alert').innerText()).toContain(reason);
    }
  });
});

test('the script is sent compressed', async () => {
  const response = await fetch(`${dev.url}/docs/main.js`, { headers: { 'accept-encoding': 'gzip' } });
  expect(response.headers.get('content-encoding')).toBe('gzip');
});

test('the page may load and reach nothing but its own gateway', async () => {
  const response = await fetch(`${dev.url}/docs/`);
  expect(response.url).toBe(`${dev.url}/docs`);
  const sources = response.headers.get('content-security-policy').match(/(?<=-src )[^;]+/g);
  expect(new Set(sources)).toEqual(new Set(["'none'", "'self'"]));
});

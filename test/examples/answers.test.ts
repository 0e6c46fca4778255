import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { startDev } from '../support/dev.ts';

const KEY = 'key-of-the-test-provider';
const CITIES = { 'London,GB': ['London', 11.5], 北京: ['Beijing', -3], 'Kelvin&units=standard': ['Kelvin', 284] };

const provider = createServer((request, response) => {
  const { q, appid, units } = Object.fromEntries(new URL(request.url, 'http://provider').searchParams);
  if (appid !== KEY || units !== 'metric') return response.writeHead(401).end();
  if (!CITIES[q]) return response.writeHead(404).end();
  const [name, temp] = CITIES[q];
  return response.end(JSON.stringify({ name, main: { temp, humidity: 70 }, weather: [{ description: 'mist' }] }));
});
const mails = [];
const smtp = new SMTPServer({
  disabledCommands: ['STARTTLS', 'AUTH'],
  disableReverseLookup: true,
  closeTimeout: 100,
  onData(stream, { envelope }, done) {
    void text(stream).then((message) => {
      mails.push({ to: envelope.rcptTo.map(({ address }) => address), message });
      done();
    });
  },
});

let dev, token;
const call = (id, input, options = {}) => dev.call(id, input, { token, ...options });

beforeAll(async () => {
  await Promise.all([provider, smtp].map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
  dev = await startDev({
    dir: join(import.meta.dirname, '../../skills-examples'),
    env: {
      WEATHER_API_KEY: KEY,
      WEATHER_BASE_URL: `http://127.0.0.1:${provider.address().port}`,
      SMTP_URL: `smtp://127.0.0.1:${smtp.server.address().port}`,
      MAIL_FROM: 'billing@example.com',
    },
  });
  token = await dev.token('demo');
  const published = async () => (await dev.send('/skills', { token })).body.skills.length;
  await vi.waitFor(async () => expect(await published(), dev.output()).toBe(13), { timeout: 50_000, interval: 200 });
});
afterAll(async () => {
  // So that dev ends the skills' processes.
  await dev.kill('SIGTERM');
  await dev.stop();
  provider.close();
  smtp.close();
});

test.each([
  // $200,000 over 30 years at 6% costs $1,199.10 a month.
  [
    'finance:calculate:apr:v1',
    { principalCents: 20_000_000, termMonths: 360, paymentCents: 119_910 },
    { annualRate: 0.06, totalInterestCents: 23_167_600 },
  ],
  [
    'weather:get:current:v1',
    { city: '北京' },
    { city: 'Beijing', celsius: -3, humidityPercent: 70, conditions: 'mist' },
  ],
  [
    'stats:fit:line:v1',
    {
      points: [
        [0, 1],
        [2, 0],
        [4, 5],
      ],
    },
    { slope: 1, intercept: 0, count: 3 },
  ],
  ['text:count:words:v1', { text: "It's a cat, a CAT" }, { words: 5, unique: 3 }],
  ['text:make:slug:v1', { title: 'Señor Café #2' }, { slug: 'senor-cafe-2' }],
  ['local:run:to_fahrenheit:v1.10', { celsius: -40 }, { fahrenheit: -40 }],
])('%s answers', async (id, input, output) => {
  expect((await call(id, input)).body).toEqual(output);
});

test.each([
  [
    'finance:calculate:apr:v1',
    { principalCents: 1000, termMonths: 2, paymentCents: 1 },
    'skill_rejected',
    'less than the principal',
  ],
  [
    'finance:calculate:apr:v1',
    { principalCents: 10_000, termMonths: 36, paymentCents: 31_336 },
    'verification_failed',
    'in cents',
  ],
  ['weather:get:current:v1', { city: 'Atlantis' }, 'skill_rejected', 'no city called Atlantis'],
  ['weather:get:current:v1', { city: 'Kelvin&units=standard' }, 'verification_failed', 'Celsius'],
  [
    'stats:fit:line:v1',
    {
      points: [
        [1, 1],
        [1, 2],
      ],
    },
    'skill_rejected',
    'the same x',
  ],
  ['text:make:slug:v1', { title: '汉字' }, 'verification_failed', 'no Latin letter'],
])('%s refuses %j', async (id, input, code, words) => {
  expect((await call(id, input)).body).toMatchObject({ code, detail: expect.stringContaining(words) });
});

test("the provider's key is in no record and no log", async () => {
  const { id } = await call('weather:get:current:v1', { city: 'London,GB' });
  const record = await dev.record(id);
  expect(record.output.city).toBe('London');
  expect(JSON.stringify(record) + dev.output()).not.toContain(KEY);
});

test('the report is made by four recorded steps', async () => {
  const document = '# Tides\r\nThe moon pulls tides. Fish swim. Spring tides follow the **moon** and its pull.';
  const { body, id } = await call('docs:report:document:v1', { document });
  expect(body).toEqual({
    title: 'Tides',
    words: 14,
    grade: 1,
    keywords: ['moon', 'tides', 'fish'],
    summary: 'The moon pulls tides. Spring tides follow the moon and its pull.',
  });
  expect((await dev.record(id)).children).toHaveLength(4);
});

describe('the invoice reminder', () => {
  const remind = (invoice, today, options) =>
    call('billing:remind:invoice:v1', { invoice, email: 'accounts@example.org', dueOn: '2026-02-27', today }, options);

  test('mails an overdue customer once, and nobody for an example or a dry run', async () => {
    expect((await remind('B-1', '2026-02-27')).body).toEqual({ action: 'none' });
    expect((await remind('B-2', '2026-03-01', { headers: { 'skill-dry-run': 'true' } })).status).toBe(202);
    const headers = { 'idempotency-key': 'B-3' };
    for (const _ of [1, 2]) expect((await remind('B-3', '2026-03-01', { headers })).status).toBe(200);
    expect(mails).toEqual([
      {
        to: ['accounts@example.org'],
        message: expect.stringContaining('Invoice B-3 was due on 2026-02-27, 2 days ago.'),
      },
    ]);
  });

  test('mails nothing for a caller without the permission', async () => {
    expect((await remind('B-4', '2026-03-01', { token: dev.tester })).status).toBe(403);
    expect(mails.filter(({ message }) => message.includes('B-4'))).toEqual([]);
  });
});

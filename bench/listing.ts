// Times tools/list and /openapi.json over a large catalog, and how long a call waits while they are being made.
//
//   node bench/listing.ts [SKILLS]
import { once } from 'node:events';
import { get, request } from 'node:http';
import { idOf, skill, startDev } from '../test/support/dev.ts';
import { startSkills } from '../test/support/skill-server.ts';

const count = Number(process.argv[2] ?? 5000);
const skills = await startSkills({ echo: () => ({ ok: true }) });

function schemaOf(index: number): object {
  const fields = Array.from({ length: 3 + (index % 8) }, (_, field) => [
    `field${field}`,
    field === 2 ? { $ref: '#/$defs/Place' } : { type: 'string', description: `Field ${field} of skill ${index}.` },
  ]);
  const Place = { type: 'object', properties: { city: { type: 'string' }, within: { $ref: '#/$defs/Place' } } };
  return { type: 'object', properties: Object.fromEntries(fields), $defs: { Place } };
}

const dev = await startDev({
  resources: Array.from({ length: count }, (_, index) =>
    skill(`s${index}`, { inputSchema: schemaOf(index), outputSchema: schemaOf(index + 1), ...skills.endpoint('echo') }),
  ),
});
const headers = { authorization: `Bearer ${dev.tester}` };

async function drain(sent: ReturnType<typeof request>): Promise<number> {
  const [response] = await once(sent, 'response');
  if (response.statusCode !== 200) throw new Error(`answered ${response.statusCode}`);
  let bytes = 0;
  for await (const chunk of response) bytes += chunk.length;
  return bytes;
}

const post = (path: string, body: string): Promise<number> =>
  drain(request(dev.url + path, { method: 'POST', headers }).end(body));

async function measure(work: () => Promise<number>): Promise<object> {
  const began = performance.now();
  let ms: number | undefined;
  const done = work().finally(() => (ms = performance.now() - began));
  let slowestCall = 0;
  while (ms === undefined) {
    const sent = performance.now();
    await post(`/skills/${idOf('s0')}/invoke`, '{}');
    slowestCall = Math.max(slowestCall, performance.now() - sent);
  }
  return { ms: Math.round(ms), megabytes: Math.round((await done) / 1e5) / 10, slowestCallMs: Math.round(slowestCall) };
}

try {
  for (let round = 0; round < 200; round++) await post(`/skills/${idOf('s0')}/invoke`, '{}');
  const rows: Record<string, object> = {
    'calls alone': await measure(() => new Promise((resolve) => setTimeout(resolve, 1000, 0))),
  };
  for (const [name, work] of Object.entries({
    'tools/list': () => post('/mcp', '{"jsonrpc":"2.0","id":1,"method":"tools/list"}'),
    'OpenAPI 3.1': () => drain(get(`${dev.url}/openapi.json`, { headers })),
    'OpenAPI 3.0': () => drain(get(`${dev.url}/openapi.json?version=3.0`, { headers })),
  })) {
    rows[`${name}, first`] = await measure(work);
    rows[`${name}, again`] = await measure(work);
  }
  console.table(rows);
} finally {
  await Promise.all([dev.stop(), skills.close()]);
}

// What a whole call costs as its body grows: read, parsed, checked, hashed, forwarded and stored.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { skill } from '../../test/support/dev.ts';
import { startDev } from '../support/gateway.ts';
import { cpuMsFor, send } from '../support/load.ts';
import { ownCpuMsFor, usageOf } from '../support/machine.ts';
import { ANSWER, restCall } from '../support/quote.ts';
import type { Run } from '../support/run.ts';
import { repeat } from '../support/samples.ts';
import { bodyOf, schemaOf, SHAPES } from '../support/shapes.ts';
import { printTable, printTargets, type Row } from '../support/table.ts';

/** Bytes, and enough calls to outlast the kernel's 10 ms ticks many times. */
const SIZES = { '1 kB': [1e3, 500], '100 kB': [1e5, 200], '1 MB': [1e6, 40], '4 MB': [4e6, 10] };

/** Reads all of its input before it answers, as nginx would not. At `/large` it answers with `large`. */
async function startReader(run: Run, large: () => Buffer): Promise<string> {
  const server = createServer((request, response) =>
    request.resume().once('end', () => response.end(request.url === '/large' ? large() : ANSWER)),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  run.use(server);
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** From the same bytes, with the garbage that it leaves. */
async function parseCpuMs(body: Buffer, count: number): Promise<number> {
  return (await ownCpuMsFor(() => repeat(count, () => void JSON.parse(body.toString())))) / count;
}

export default async function bodies(run: Run): Promise<void> {
  let body: Buffer;
  const origin = await startReader(run, () => body);
  const cases = [
    ...Object.entries(SHAPES).map(([name, shape]) => ({ name: `input of ${name}`, shape, isOutput: false })),
    { name: 'output of small objects', shape: SHAPES['small objects'], isOutput: true },
  ];
  const gateway = await startDev(
    run,
    cases.map(({ shape, isOutput }, index) =>
      skill(`case-${index}`, {
        [isOutput ? 'outputSchema' : 'inputSchema']: schemaOf(shape),
        endpoint: { url: `${origin}/${isOutput ? 'large' : 'small'}` },
      }),
    ),
  );

  const rows: Record<string, Row> = {};
  const [ratios, growths]: number[][] = [[], []];
  for (const [index, { name, shape, isOutput }] of cases.entries()) {
    const costs: Record<string, number> = {};
    for (const [size, [bytes, calls]] of Object.entries(SIZES)) {
      body = bodyOf(shape, bytes);
      const call = isOutput
        ? { ...restCall(gateway, `case-${index}`, '{}'), expected: '"items"' }
        : restCall(gateway, `case-${index}`, body);
      const count = run.quick ? calls / 2 : calls;
      await repeat(count / 5, () => send(call));
      costs[size] = (await cpuMsFor(gateway.server, () => repeat(count, () => send(call)))) / count;
    }
    const parseMs = await parseCpuMs(bodyOf(shape, 1e6), 40);
    ratios.push(costs['1 MB'] / parseMs);
    growths.push(costs['4 MB'] / costs['1 MB'] / 4);
    rows[name] = {
      ...costs,
      'JSON.parse of 1 MB': parseMs,
      '1 MB / JSON.parse': ratios.at(-1),
      'peak MB so far': usageOf(gateway.server).peakMb,
    };
  }

  printTable('CPU ms a call, one caller', rows);
  printTargets([
    { what: '1 MB / JSON.parse, small objects', figure: ratios[0], atMost: 3 },
    { what: '1 MB / JSON.parse, worst shape', figure: Math.max(...ratios), atMost: 3 },
    { what: 'cost of a byte at 4 MB / at 1 MB, worst shape', figure: Math.max(...growths), atMost: 1.5 },
  ]);
}

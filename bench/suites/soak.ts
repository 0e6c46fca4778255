// Whether memory and the cost of a call stay flat over ten minutes of full load, as the audit log grows.
import { startDev } from '../support/gateway.ts';
import { cost } from '../support/load.ts';
import { usageOf } from '../support/machine.ts';
import { startSkill } from '../support/nginx.ts';
import { quoteSkill, restCall } from '../support/quote.ts';
import type { Run } from '../support/run.ts';
import { median, repeat } from '../support/samples.ts';
import { printTable, printTargets } from '../support/table.ts';

const PERIODS = 10;

export default async function soak(run: Run): Promise<void> {
  const gateway = await startDev(run, [quoteSkill('quote', (await startSkill(run)).url)]);
  const [call, seconds] = [restCall(gateway, 'quote'), run.quick ? 2 : 60];

  const periods = await repeat(PERIODS, async () => {
    const sizes: number[] = [];
    const sampler = setInterval(() => sizes.push(usageOf(gateway.server).residentMb), 500);
    const { calls, cpuUs, p99Ms } = await cost(run, gateway.server, call, { connections: 64, seconds }).finally(() =>
      clearInterval(sampler),
    );
    return { calls, 'CPU µs a call': cpuUs, 'p99 ms': p99Ms, 'median MB': median(sizes) };
  });

  printTable('Until', Object.fromEntries(periods.map((row, index) => [`${(index + 1) * seconds} s`, row])));
  // The first period includes warming up.
  const growth = periods[PERIODS - 1]['median MB'] / periods[1]['median MB'];
  printTargets([
    { what: 'peak MB', figure: usageOf(gateway.server).peakMb, atMost: 150 },
    { what: "last period's memory / the second's", figure: growth, atMost: 1.05 },
  ]);
}

// Usage: npm run bench [-- [--quick] SUITE...]. bench/README.md describes the suites and the method.
import { parseArgs } from 'node:util';
import { printMachine } from './support/machine.ts';
import { Run } from './support/run.ts';

const USUAL = ['calls', 'catalog', 'bodies', 'contract', 'cli', 'sandbox'];
/** These take many minutes, so they run only when named. */
const LONG = ['audit', 'controller', 'soak'];

const { values, positionals } = parseArgs({ options: { quick: { type: 'boolean' } }, allowPositionals: true });
const unknown = positionals.find((name) => ![...USUAL, ...LONG].includes(name));
if (unknown !== undefined) {
  console.error(`There is no suite ${unknown}. Use any of: ${[...USUAL, ...LONG].join(', ')}.`);
  process.exit(1);
}

// Servers are ended on exit, which a signal's default action would skip.
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));

printMachine();
for (const name of positionals.length > 0 ? positionals : USUAL) {
  console.log(`\n## ${name}${values.quick ? ' (quick: too short to quote)' : ''}`);
  const { default: suite } = await import(`./suites/${name}.ts`);
  await using run = new Run(values.quick ?? false);
  await suite(run);
}

// Uses two batches of schemas, each enough to fill the cache of generated code, and prints what each added to the heap.
import { documentOf } from '../../src/contract/json.ts';
import { compileSchema } from '../../src/contract/schema.ts';

const fields = (n) => Array.from({ length: 19 }, (_, field) => [`f${n}.${field}`, { maximum: n }]);
const schemas = Array.from({ length: 2000 }, (_, n) => compileSchema({ properties: Object.fromEntries(fields(n)) }));

function heapUsed() {
  gc!();
  return process.memoryUsage().heapUsed;
}

const added = [schemas.slice(0, 1000), schemas.slice(1000)].map((batch) => {
  const before = heapUsed();
  for (const schema of batch) schema.check(documentOf({}));
  return heapUsed() - before;
});
const verdicts = [0, 1].map((value) => schemas[0].check(documentOf({ 'f0.0': value })));
console.log(JSON.stringify({ added, verdicts }));

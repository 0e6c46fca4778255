import type { Measurement } from '../api/failure.ts';
import { EXAMPLES_TO_MEASURE } from '../registry/control.ts';
import type { Catalog } from './catalog.ts';
import { jsonBytes } from './input.ts';
import type { LiveSkill } from './live-skill.ts';
import type { Pipeline } from './pipeline.ts';

/**
 * Times a revision under a longer deadline, since a call that timed out tells nothing of how long it needed. It runs
 * the last pure call that timed out here, or else the first examples, and they are recorded as examples are.
 */
export async function measure(
  pipeline: Pipeline,
  catalog: Catalog,
  { entry, revision, contract, runtime }: LiveSkill,
  timeoutMs: number,
): Promise<Measurement> {
  const patient = catalog.of(entry, { ...revision, contract: { ...contract, timeoutMs } });
  const { timedOut } = runtime.tally;
  const samples = timedOut
    ? [{ bytes: timedOut, safe: false }]
    : contract.examples
        .slice(0, EXAMPLES_TO_MEASURE)
        .map(({ input, safe = false }) => ({ bytes: jsonBytes(input), safe }));
  let ms = 0;
  for (const { bytes, safe } of samples) {
    const { problem, durationMs } = await pipeline.rehearse(patient, bytes, safe);
    ms = Math.max(ms, Math.ceil(durationMs));
    if (problem) return { outcome: problem.code === 'timeout' ? 'silent' : 'failed', ms };
  }
  return { outcome: samples.length > 0 ? 'answered' : 'nothing-to-run', ms };
}

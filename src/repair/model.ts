import { Agent, request } from 'undici';
import { z } from 'zod';
import { patchSchema, type Proposal } from '../api/repair.ts';
import { parseJson } from '../contract/json.ts';
import { faultDescriber, type Evidence, type Finding } from './evidence.ts';
import { memoryLimitOf } from './memory.ts';
import { objectionTo } from './proposals.ts';
import { UNEXPLAINED } from './rules.ts';

export interface Model {
  /** What comes before `/chat/completions`. */
  readonly url: string;
  readonly name: string;
  readonly key?: string;
}

const DEADLINE_MS = 120_000;
const MAX_ADVICE_LENGTH = 600;

const dispatcher = new Agent({ maxResponseSize: 256 * 1024 });

/** The timeout is a promise to callers, which only a measurement may loosen. */
const allowedSchema = z.union([
  z.strictObject({ patch: patchSchema.omit({ timeoutMs: true }) }),
  z.strictObject({ rollback: z.string() }),
]);

const INSTRUCTIONS = `A service that AI agents call keeps failing. The next message holds the evidence, as JSON.
Answer with one JSON object: {"diagnosis": "the likely cause, in two sentences", "proposal": PROPOSAL or null}.
Propose only what the evidence supports. Roll back only to "rollbackTo". PROPOSAL must meet this JSON Schema:
${JSON.stringify(z.toJSONSchema(allowedSchema))}`;

const completionSchema = z.object({ choices: z.array(z.object({ message: z.object({ content: z.string() }) })) });
const adviceSchema = z.object({ diagnosis: z.string().trim().min(1), proposal: z.unknown().optional() });

/** Lists what may leave the cluster: no payload, message, address, source, variable, schema or description does. */
function redacted(evidence: Evidence): object {
  const { resource, failures, predecessor, pods, timeoutMs, passes, slowestMs } = evidence;
  const { effects, maxConcurrency, retry } = resource.spec;
  const spec = resource.kind === 'Skill' ? resource.spec : undefined;
  const describe = faultDescriber(evidence);
  const first = failures[0]?.at ?? 0;
  return {
    runsAs: (['container', 'sandbox', 'endpoint'] as const).find((field) => spec?.[field]) ?? 'chain',
    settings: { effects, timeoutMs, maxConcurrency, retry },
    pods: pods && { replicas: spec?.replicas, ready: pods.ready, trouble: pods.trouble?.reason },
    memoryMi: spec?.sandbox?.memoryMb ?? (memoryLimitOf(resource) || undefined),
    goodAnswers: { count: passes, slowestMs },
    rollbackTo: predecessor && !objectionTo({ rollback: predecessor.name }, evidence) ? predecessor.name : undefined,
    failures: failures.map((failure) => ({
      afterMs: failure.at - first,
      code: failure.code,
      hook: failure.hook,
      faults: failure.faults && describe(failure),
      childCode: failure.child?.code,
    })),
  };
}

async function complete({ url, name, key }: Model, question: object, signal: AbortSignal): Promise<string> {
  const messages = [
    { role: 'system', content: INSTRUCTIONS },
    { role: 'user', content: JSON.stringify(question) },
  ];
  const address = new URL(url);
  address.pathname = `${address.pathname.replace(/\/$/, '')}/chat/completions`;
  const { statusCode, body } = await request(address, {
    dispatcher,
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) },
    body: JSON.stringify({ model: name, messages, response_format: { type: 'json_object' } }),
    signal: AbortSignal.any([signal, AbortSignal.timeout(DEADLINE_MS)]),
  });
  const answer = await body.bytes();
  if (statusCode !== 200) throw new Error(`it answered ${statusCode}`);
  return completionSchema.parse(parseJson(answer)).choices[0]?.message.content ?? '';
}

/** Nothing that the model says is trusted. A proposal that it may not make is dropped, and the diagnosis says so. */
export async function consult(model: Model, evidence: Evidence, signal: AbortSignal): Promise<Finding> {
  const content = await complete(model, redacted(evidence), signal);
  // Some models fence their JSON, or say a word before it, whatever they are asked.
  const advice = adviceSchema.parse(parseJson(content.slice(content.indexOf('{'), content.lastIndexOf('}') + 1)));
  const words = advice.diagnosis
    .replaceAll(/[\s\p{C}]+/gu, ' ')
    .slice(0, MAX_ADVICE_LENGTH)
    .toWellFormed();
  const finding = {
    reason: UNEXPLAINED,
    model: model.name,
    diagnosis: `No rule explains it. A model says, unchecked: ${words}`,
  };
  if (!advice.proposal) return finding;
  const proposal: Proposal | undefined = allowedSchema.safeParse(advice.proposal).data;
  return proposal && !objectionTo(proposal, evidence)
    ? { ...finding, proposal }
    : { ...finding, diagnosis: `${finding.diagnosis} (Its proposal was dropped, as not one that a model may make.)` };
}

import { isJsonObject } from '../api/json.ts';
import { ANNOTATIONS, MAX_SANDBOX_MB } from '../api/names.ts';
import { PROBLEMS, type ProblemCode } from '../api/problem.ts';
import type { SkillSpec } from '../api/skill.ts';
import { commonest, faultDescriber, mostly, type Evidence, type Finding } from './evidence.ts';
import { memoryLimitOf } from './memory.ts';
import { maintenanceSkillOf, objectionTo } from './proposals.ts';
import { timeout } from './timeout.ts';

type Rule = (evidence: Evidence) => Finding | undefined;

export const UNEXPLAINED = 'Unexplained';

/** A revision that has answered this many calls well did not bring the fault with it. */
const PASSES_OF_A_SOUND_REVISION = 100;
const ABSENT: ReadonlySet<ProblemCode> = new Set(['skill_unavailable', 'skill_not_found', 'skill_disabled', 'timeout']);

const skillSpecOf = ({ resource }: Evidence): Partial<SkillSpec> => (resource.kind === 'Skill' ? resource.spec : {});

/** Adds a rollback if the fault came with this revision, and the one before was held to the same contract. */
function withRollback(evidence: Evidence, reason: string, fault: string, otherwise: string): Finding {
  const rollback = evidence.passes < PASSES_OF_A_SOUND_REVISION ? evidence.predecessor?.name : undefined;
  if (rollback === undefined || objectionTo({ rollback }, evidence))
    return { reason, diagnosis: `${fault} ${otherwise}` };
  const diagnosis = `${fault} This revision has answered few calls well, and ${rollback} served under the same contract.`;
  return { reason, diagnosis, proposal: { rollback } };
}

const missingSecret: Rule = (evidence) => {
  const reason = 'SecretMissing';
  const detail = mostly(evidence, (failure) => failure.detail);
  if (detail) return { reason, diagnosis: `No call is sent, since ${detail}.` };
  const { ready, trouble } = evidence.pods ?? {};
  const aboutSecret = trouble?.reason === 'CreateContainerConfigError' && /\bsecret\b/i.test(trouble.message);
  return ready === 0 && aboutSecret ? { reason, diagnosis: trouble.message } : undefined;
};

const sandboxOutOfMemory: Rule = (evidence) => {
  const { sandbox } = skillSpecOf(evidence);
  if (!sandbox || !mostly(evidence, ({ symptom }) => symptom === 'memory' && symptom)) return undefined;
  return {
    reason: 'OutOfMemory',
    diagnosis: `Calls need more than the sandbox's ${sandbox.memoryMb} MB.`,
    proposal: { patch: { sandbox: { memoryMb: Math.min(sandbox.memoryMb * 2, MAX_SANDBOX_MB) } } },
  };
};

/** A pod template wins over `container`, so a patch to the latter would change nothing. */
function templateSetsResources({ podTemplate }: Partial<SkillSpec>): boolean {
  const containers = isJsonObject(podTemplate?.spec) ? podTemplate.spec.containers : undefined;
  return (
    Array.isArray(containers) && containers.some((one) => isJsonObject(one) && one.name === 'skill' && one.resources)
  );
}

const containerOutOfMemory: Rule = (evidence) => {
  const reason = 'OutOfMemory';
  const container = mostly(evidence, ({ symptom }) => symptom === 'memory' && 'skill') ?? evidence.pods?.outOfMemory;
  if (!container || !evidence.pods || mostly(evidence, ({ faults, hook }) => hook ?? faults?.[0]?.message))
    return undefined;
  const killed = `Container ${container} was killed for running out of memory`;
  const limit = Math.ceil(memoryLimitOf(evidence.resource));
  if (container !== 'skill' || !limit || templateSetsResources(skillSpecOf(evidence)))
    return { reason, diagnosis: `${killed}. Give it more.` };
  const proposal = { patch: { container: { resources: { limits: { memory: `${limit * 2}Mi` } } } } };
  return { reason, diagnosis: `${killed}, at a limit of ${limit}Mi.`, proposal };
};

const podsDown: Rule = (evidence) => {
  const { pods } = evidence;
  if (pods?.ready !== 0 || !mostly(evidence, ({ code }) => code === 'skill_unavailable' && code)) return undefined;
  const mounts = pods.mounts.length > 0 ? ` Pods cannot start without ${pods.mounts.join(', ')}.` : '';
  const cause = skillSpecOf(evidence).replicas === 0 ? 'replicas is 0.' : pods.trouble?.message;
  return {
    reason: 'PodsDown',
    diagnosis: `No pod is ready. ${cause ?? `See why with kubectl describe pods.${mounts}`}`,
  };
};

const dependency: Rule = (evidence) => {
  const absent = mostly(
    evidence,
    ({ child }) => child && ABSENT.has(child.code) && `${child.skill}, which gives ${child.code}`,
  );
  if (absent) return { reason: 'DependencyUnreachable', diagnosis: `It calls ${absent}. Bring that skill back.` };
  const failing = mostly(
    evidence,
    ({ child }) => child && PROBLEMS[child.code].blame === 'skill' && `${child.skill}, which gives ${child.code}`,
  );
  return failing
    ? { reason: 'DependencyFailing', diagnosis: `It calls ${failing}. See that skill's repair.` }
    : undefined;
};

const unreachable: Rule = (evidence) => {
  if (!mostly(evidence, ({ symptom }) => symptom === 'unreachable' && symptom)) return undefined;
  const { endpoint } = skillSpecOf(evidence);
  if (!endpoint)
    return { reason: 'PodsDown', diagnosis: 'Its pods take no connection. See their logs, and any NetworkPolicy.' };
  // The rest of a URL may hold a key.
  const fault = `The gateway cannot connect to ${URL.parse(endpoint.url)?.host}.`;
  return withRollback(evidence, 'DependencyUnreachable', fault, 'Bring that service back, or correct endpoint.url.');
};

const outputDrift: Rule = (evidence) => {
  const describe = faultDescriber(evidence);
  const drift = mostly(
    evidence,
    (failure) => failure.code === 'invalid_output' && (describe(failure).join('; ') || 'it is not usable JSON'),
  );
  if (!drift) return undefined;
  const remedy = 'Correct the skill, or publish the new shape under a new major version.';
  return withRollback(evidence, 'OutputDrift', `The output breaks its schema: ${drift}.`, remedy);
};

const hookFailing: Rule = (evidence) => {
  const hook = mostly(evidence, (failure) => failure.hook);
  if (!hook) return undefined;
  const remedy = 'Either the skill or the hook is wrong: with debug: true, audit records show what the hook saw.';
  return withRollback(evidence, 'HookFailing', `The output fails the hook "${hook}".`, remedy);
};

function unexplained({ resource, failures }: Evidence): Finding {
  const fault = `Calls fail with ${commonest(failures.map(({ code }) => code))}.`;
  const call = maintenanceSkillOf(resource);
  if (!call)
    return {
      reason: UNEXPLAINED,
      diagnosis: `${fault} No rule explains it: see their audit records and the skill's log.`,
    };
  const diagnosis = `${fault} No rule explains it, but ${ANNOTATIONS.maintenanceSkill} names a skill to call.`;
  return { reason: 'NeedsMaintenance', diagnosis, proposal: { call } };
}

/** A cause comes before what it causes: a killed pod also refuses connections, and a dead checker also fails its hook. */
const RULES: readonly Rule[] = [
  missingSecret,
  sandboxOutOfMemory,
  containerOutOfMemory,
  podsDown,
  dependency,
  unreachable,
  timeout,
  outputDrift,
  hookFailing,
];

export function diagnose(evidence: Evidence): Finding {
  const { proposal, ...finding } =
    RULES.values()
      .map((rule) => rule(evidence))
      .find(Boolean) ?? unexplained(evidence);
  return proposal && !objectionTo(proposal, evidence) ? { ...finding, proposal } : finding;
}

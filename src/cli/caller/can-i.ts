import { describeSkill, type SkillDetail } from '../../sdk/catalog.ts';
import { SkillgateError, type ErrorCode } from '../../sdk/errors.ts';
import type { Transport } from '../../sdk/transport.ts';
import type { ReadFlags } from './browse.ts';
import { connect } from './connection.ts';
import { print } from './terminal.ts';

interface Refusal {
  readonly code: ErrorCode;
  readonly reason: string;
}

const REFUSALS: readonly ErrorCode[] = ['unauthenticated', 'forbidden', 'skill_not_found'];

/** The skills that every call of this one calls in turn, with the caller's own rights. */
function calleesOf({ verificationHooks, steps = [] }: SkillDetail): string[] {
  const certain = steps.filter(({ when, onFailure }) => !when && onFailure === 'fail');
  return [...verificationHooks, ...certain].flatMap(({ skill }) => skill ?? []);
}

async function refusalOf(gateway: Transport, reference: string, seen: Set<string>): Promise<Refusal | undefined> {
  let skill: SkillDetail;
  try {
    skill = await describeSkill(gateway, reference);
  } catch (error) {
    if (!(error instanceof SkillgateError) || !REFUSALS.includes(error.code)) throw error;
    return { code: error.code, reason: error.message };
  }
  if (skill.state === 'disabled') return { code: 'skill_disabled', reason: `${skill.id} is disabled` };
  if (!skill.ready) return { code: 'skill_unavailable', reason: `${skill.id} has no proven revision yet` };
  // A reference without a colon names a resource, which only the gateway can resolve.
  for (const callee of calleesOf(skill).filter((each) => each.includes(':'))) {
    if (seen.has(callee)) continue;
    const refusal = await refusalOf(gateway, callee, seen.add(callee));
    if (refusal) return { ...refusal, reason: `${skill.id} calls ${callee}: ${refusal.reason}` };
  }
  return undefined;
}

export async function canI(reference: string, flags: ReadFlags): Promise<void> {
  const refusal = await refusalOf(connect(flags), reference, new Set());
  print(flags, { allowed: !refusal, ...refusal }, () => (refusal ? `no: ${refusal.reason}` : 'yes'));
  if (refusal) process.exitCode = 1;
}

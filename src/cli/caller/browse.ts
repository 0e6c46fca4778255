import { shellQuote } from '../../api/shell.ts';
import { toYaml } from '../../api/yaml-text.ts';
import { describeSkill, listSkills, type SkillDetail } from '../../sdk/catalog.ts';
import type { ConnectionFlags, OutputFlags } from '../commands/connection-options.ts';
import { connect } from './connection.ts';
import { oneLine, print, table } from './terminal.ts';

export type ReadFlags = ConnectionFlags & OutputFlags;
export type ListFlags = ReadFlags & { readonly limit?: number };

const SUMMARY = /^(.{79}).{2,}$/u;

export async function list(words: readonly string[], flags: ListFlags): Promise<void> {
  const query = words.join(' ');
  const skills = await listSkills(connect(flags), { query, limit: flags.limit });
  print(flags, { skills }, () => {
    if (skills.length === 0)
      return query ? 'No skill that you may call matches.' : 'There is no skill that you may call.';
    const rows = skills.map(({ id, effects, state, description }) => [
      id,
      effects,
      state,
      oneLine(description).replace(SUMMARY, '$1…'),
    ]);
    return table([['ID', 'EFFECTS', 'STATE', 'DESCRIPTION'], ...rows]);
  });
}

function factsOf(skill: SkillDetail): string {
  const facts = {
    Resource: `${skill.kind} ${skill.namespace}/${skill.name}`,
    Owner: skill.owner,
    State: skill.ready ? skill.state : 'no proven revision yet',
    Revision: skill.revision,
    Image: skill.image,
    Effects: skill.effects,
    Timeout: `${skill.timeoutMs} ms`,
    Cost: skill.costEstimate?.toString(),
    Permissions: skill.requiredPermissions.join(', '),
    Fallback: fallbackOf(skill),
  };
  return table(Object.entries(facts).flatMap(([name, value]) => (value ? [[`${name}:`, value]] : [])));
}

export function fallbackOf({ fallback }: SkillDetail): string {
  const value = fallback?.value === undefined ? [] : [`the value ${JSON.stringify(fallback.value)}`];
  return [...(fallback?.skill ? [fallback.skill] : []), ...value].join(', then ');
}

function section(title: string, lines: readonly string[] = []): string[] {
  return lines.length === 0 ? [] : [`${title}:\n${lines.join('\n').replace(/^/gm, '  ')}`];
}

export async function describe(reference: string, flags: ReadFlags): Promise<void> {
  const skill = await describeSkill(connect(flags), reference);
  const { id, displayName, description, verificationHooks, examples } = skill;
  print(flags, skill, () =>
    [
      `${id}${displayName ? ` (${displayName})` : ''}\n${description.trim()}`,
      factsOf(skill),
      ...section('Known limits', skill.knownLimits),
      ...section('Input', [toYaml(skill.inputSchema).trimEnd()]),
      ...section('Output', [toYaml(skill.outputSchema).trimEnd()]),
      ...section(
        'Steps',
        skill.steps?.map((step) => step.skill + (step.when ? ` when ${step.when}` : '')),
      ),
      ...section(
        'Checks',
        verificationHooks.map((hook) => `${hook.name}: ${hook.skill ?? hook.expression}`),
      ),
      ...section(
        'Examples',
        examples.map(({ input }) => `skillgate invoke ${id} ${shellQuote(JSON.stringify(input))}`),
      ),
    ].join('\n\n'),
  );
}

import semver from 'semver';
import type { Release } from '../../api/market.ts';
import { ANNOTATIONS } from '../../api/names.ts';
import type { SkillSpec } from '../../api/skill.ts';
import { addressOf, type Placed } from '../../market/installed.ts';
import { fingerprintOf } from '../../market/keys.ts';
import { labelOf } from '../../market/manifest.ts';
import type { Step } from '../../market/plan.ts';
import { table } from '../caller/terminal.ts';

/** What a resource would run, and the fields through which it could reach the namespace's Secrets. */
function workloadOf({ spec, metadata }: Placed): string {
  const { container, sandbox, endpoint, podTemplate } = spec as Partial<SkillSpec>;
  const command = metadata.annotations?.[ANNOTATIONS.devCommand];
  const facts = [
    container && `image ${container.image}`,
    sandbox && 'sandbox',
    endpoint && `endpoint ${endpoint.url}`,
    spec.steps && 'chain',
    podTemplate && 'sets podTemplate',
    /"secret\w*":/.test(JSON.stringify([container, endpoint, podTemplate])) && 'reads Secrets',
    command && `under dev runs: ${command}`,
  ];
  return facts.filter((fact) => typeof fact === 'string').join('; ');
}

function headingOf({ package: opened, replaces }: Step): string {
  const order = replaces && semver.compare(opened.version, replaces.version);
  const verb = order === undefined ? 'install' : ['downgrade', 'reinstall', 'upgrade'][order + 1];
  const origin = order ? ` from ${replaces.version}` : '';
  return `${verb} ${labelOf(opened)}${origin}, signed by ${fingerprintOf(opened.signer)}`;
}

export function planText(title: string, steps: readonly Step[], kept: readonly Release[]): string {
  const sections = steps.map((step) => {
    const rows = [
      ...step.writes.map(({ resource, before }) => [before ? '~' : '+', resource] as const),
      ...step.removals.map((resource) => ['-', resource] as const),
    ].map(([sign, resource]) => ['', sign, addressOf(resource), resource.spec.id as string, workloadOf(resource)]);
    return `${headingOf(step)}\n${table(rows)}`;
  });
  return [`Plan for ${title}:`, ...kept.map((release) => `keep ${labelOf(release)}`), ...sections].join('\n');
}

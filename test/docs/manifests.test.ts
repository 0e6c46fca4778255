import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { skillSpecSchema } from '../../src/api/skill.ts';
import { loadWorkspace } from '../../src/cli/author/workspace.ts';
import { load, skillYaml } from '../api/files.ts';
import { blocksOf, PAGES } from './pages.ts';

/** A block of a Skill's fields is completed. Other YAML, such as chart values, gives nothing. */
function manifestOf(block: string) {
  if (block.includes('apiVersion: skillgate.dev/')) return block;
  const value = parseAllDocuments(block)[0].toJS();
  const fields = value.spec ?? value;
  if (!Object.keys(fields).every((key) => key in skillSpecSchema.shape)) return undefined;
  const skill = parseAllDocuments(skillYaml('effects: none'))[0].toJS();
  if (fields.endpoint || fields.container) delete skill.spec.sandbox;
  // The blocks' templates and conditions name input and output fields, which these schemas leave open.
  return JSON.stringify({ ...skill, spec: { ...skill.spec, ...fields } });
}

const blocks = PAGES.flatMap((page) => blocksOf(page, 'yaml').map((block, index) => ({ page, index, block })));

test.each(blocks)('YAML block $index of $page is well-formed', ({ block }) => {
  expect(parseAllDocuments(block).flatMap(({ errors }) => errors)).toEqual([]);
});

test.each(blocks.filter(({ block }) => manifestOf(block)))('block $index of $page passes lint', async ({ block }) => {
  const { messages, resources, warnings } = await load({ 'a.yaml': manifestOf(block) }, loadWorkspace);
  expect(messages).toEqual([]);
  expect(resources).not.toEqual([]);
  expect(warnings.filter(({ reason }) => reason !== 'DependencyMissing')).toEqual([]);
});

import { expect, test } from 'vitest';
import { load } from './files.ts';

const SKILL = `skill_id: finance:calculate:apr:v2.1
name: 年利率
description: Finds a rate.
input_schema: {type: object, required: [x, y], properties: {snake_case: {default: null}, y: {enum: [yes, no]}}}
output_schema: {type: object}
execution_timeout_ms: 2500
required_permissions: ["read:rates"]
verification_hooks:
  - {name: range, type: jsonpath, expression: $.rate > 0, error_message: Too low, debug: true}
`;
const CAPABILITY =
  'name: Doc_Ingest\nversion: 1.10\ninput_schema: {}\noutput_schema: {}\nrequires_context: true\ncost_estimate: 0.02\n';

test("skill.yaml becomes a Skill, and the keys of its schemas stay the author's", async () => {
  const { resources, messages } = await load({ 'skill.yaml': `${SKILL}maxConcurrency: 3\nknown_limits: [a]` });
  expect(messages).toEqual([]);
  expect(resources[0]!.lacksWorkload).toBe(true);
  expect(resources[0]!.written).toEqual({
    apiVersion: 'skillgate.dev/v1alpha1',
    kind: 'Skill',
    metadata: { name: 'finance-calculate-apr-v2-1' },
    spec: {
      id: 'finance:calculate:apr:v2.1',
      displayName: '年利率',
      description: 'Finds a rate.',
      inputSchema: {
        type: 'object',
        required: ['x', 'y'],
        properties: { snake_case: { default: null }, y: { enum: ['yes', 'no'] } },
      },
      outputSchema: { type: 'object' },
      timeoutMs: 2500,
      requiredPermissions: ['read:rates'],
      verificationHooks: [
        { name: 'range', type: 'jsonpath', expression: '$.rate > 0', errorMessage: 'Too low', debug: true },
      ],
      maxConcurrency: 3,
      knownLimits: ['a'],
    },
  });
});

test('capability.yaml keeps its version as written, and takes the source beside it', async () => {
  const { specs } = await load({
    'capability.yaml': `${CAPABILITY}sandbox: {memory_mb: 9}`,
    'skill.ts': '\uFEFFexport default 1;\r\n',
  });
  expect(specs).toMatchObject([
    {
      id: 'local:run:doc_ingest:v1.10',
      requiresContext: true,
      costEstimate: 0.02,
      sandbox: { source: 'export default 1;\n', memoryMb: 9 },
    },
  ]);
});

test.each([
  [{ 'skill.yaml': SKILL.replace('2500', 'soon') }, 'skill.yaml:6:1: execution_timeout_ms: must be a number'],
  [
    { 'skill.yaml': SKILL.replace('Too low', '5') },
    'skill.yaml:9:59: verification_hooks[0].error_message: must be text',
  ],
  [{ 'skill.yaml': SKILL.replace(/^skill_id.*\n/, '') }, 'skill.yaml:1:1: skill_id: is required'],
  [{ 'skill.yaml': SKILL.replace(/^output_schema.*\n/m, '') }, 'output_schema: is required'],
  [{ 'skill.yaml': SKILL.replace('required_permissions', 'required_permision') }, 'did you mean required_permissions?'],
  [{ 'skill.yaml': `${SKILL}timeoutMs: 5` }, 'is given twice'],
  [{ 'skill.yaml': SKILL, 'skill.js': '1', 'skill.ts': '1' }, 'has both skill.js and skill.ts'],
  [{ 'capability.yaml': CAPABILITY.replace('1.10', 'latest') }, 'capability.yaml:2:1: version: must be MAJOR'],
  [
    { 'capability.yaml': CAPABILITY.replace('Doc_Ingest', '文档') },
    'capability.yaml:1:1: name: must be a name of ASCII',
  ],
])('a fault is told in the words of the file: %#', async (files, message) => {
  expect((await load(files)).messages).toEqual([expect.stringContaining(message)]);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parseJson } from '../../src/contract/json.ts';
import { compileSchema } from '../../src/contract/schema.ts';
import { idOf, skill, startDev } from '../support/dev.ts';
import { CLIENTS } from '../support/mcp.ts';
import { verdictOn } from '../support/openapi.ts';
import { startSkills } from '../support/skill-server.ts';

const data = process.env.SKILLGATE_TEST_DATA;
if (!data) throw new Error('Set SKILLGATE_TEST_DATA to the folder that holds real-tools.jsonl.');

function refusalOf({ inputSchema, outputSchema = {} }) {
  try {
    for (const schema of [inputSchema, outputSchema]) compileSchema(schema);
    return undefined;
  } catch (error) {
    return error.message;
  }
}

const tools = readFileSync(join(data, 'real-tools.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line, index) => Object.assign(parseJson(line), { key: `tool-${index}` }));
const validIds = tools
  .filter((tool) => !refusalOf(tool))
  .map(({ key }) => idOf(key))
  .sort();

let dev, skills;

beforeAll(async () => {
  skills = await startSkills({ echo: (_input, { body }) => body });
  const resources = tools.map(({ key, name, description, inputSchema, outputSchema = {} }) =>
    skill(key, {
      description: description?.trim() || name,
      inputSchema: JSON.stringify(inputSchema),
      outputSchema: JSON.stringify(outputSchema),
      ...skills.endpoint('echo'),
    }),
  );
  dev = await startDev({ resources });
});
afterAll(() => Promise.all([dev?.stop(), skills?.close()]));

test('each invalid tool is refused alone, with its reason', () => {
  const refusals = tools.map(refusalOf).filter(Boolean);
  // The data's notes count 14 that ajv cannot compile.
  expect(refusals.length).toBeLessThanOrEqual(14);
  expect(refusals.filter((reason) => !dev.output().includes(reason))).toEqual([]);
  console.info(`${validIds.length} of ${tools.length} tools are served`);
});

test.each(Object.keys(CLIENTS))('%s lists all valid tools together', async (name) => {
  const client = await CLIENTS[name](`${dev.url}/mcp`, dev.tester);
  const { tools: listed } = await client.listTools();
  await client.close();
  expect(listed.map(({ _meta }) => _meta['skillgate.dev/id'])).toEqual(validIds);
  const ajv = new Ajv2020();
  expect(listed.filter(({ inputSchema }) => !ajv.validateSchema(inputSchema))).toEqual([]);
});

test.each(['3.1', '3.0'])('an independent validator accepts OpenAPI %s for all of them', async (version) => {
  const { body } = await dev.send(`/openapi.json?version=${version}`);
  expect(Object.keys(body.paths)).toEqual(validIds.map((id) => `/skills/${id}/invoke`));
  expect(await verdictOn(body)).toEqual({ valid: true, version });
});

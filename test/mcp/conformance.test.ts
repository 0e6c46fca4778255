import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { skill, startDev } from '../support/dev.ts';
import { startRelay, toolOf } from '../support/mcp.ts';
import { startSkills } from '../support/skill-server.ts';

const SUITE = join(import.meta.dirname, '../../node_modules/@modelcontextprotocol/conformance/dist/index.js');

/** What does not apply, by scenario or by `scenario:check`. docs/mcp.md gives the same list. */
const NOT_APPLICABLE = {
  'only tools are offered':
    /^(resources-|prompts-|sep-2164-resource|completion-|logging-)|^caching:sep-2549-(prompts|resources)/,
  'a skill answers with one JSON value': /^tools-call-(image|audio|embedded-resource|mixed-content|with-)/,
  'a skill cannot ask the client for anything':
    /^(tools-call-(sampling|elicitation)|elicitation-|input-required-)|^server-stateless:.*(undeclared|missing)-capability/,
  'tasks are an extension': /^tasks-/,
  'x-mcp-header is never advertised': /^http-custom-header-server-validation/,
};

const PASSING_IN_BOTH = [
  'tools-list',
  'tools-call-simple-text',
  'tools-call-error',
  'json-schema-2020-12',
  'dns-rebinding-protection',
  'server-sse-multiple-streams',
];
const PASSING = {
  '2025-11-25': [...PASSING_IN_BOTH, 'server-initialize', 'ping'],
  '2026-07-28': [...PASSING_IN_BOTH, 'server-stateless', 'caching', 'http-header-validation'],
};

/** The tools that the suite calls by fixed names, and the skills that play them. */
const FIXTURES = {
  test_simple_text: 'text',
  test_error_handling: 'error',
  json_schema_2020_12_tool: 'schema',
  test_streaming_elicitation: 'stream',
  test_logging_tool: 'log',
};

const inputSchema = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  $defs: { address: { $anchor: 'addressDef', type: 'object' } },
  properties: { address: { $ref: '#/$defs/address' }, contactMethod: {}, phone: {}, email: {} },
  allOf: [{ anyOf: [{ required: ['phone'] }, { required: ['email'] }] }],
  ...JSON.parse(
    '{"if": {"required": ["contactMethod"]}, "then": {"required": ["phone"]}, "else": {"required": ["email"]}}',
  ),
  additionalProperties: false,
};

let dev, skills, relay;
const results = mkdtempSync(join(tmpdir(), 'skillgate-conformance-'));

beforeAll(async () => {
  skills = await startSkills({
    text: () => ({ text: 'Hello.' }),
    error: (_input, { response }) => void response.writeHead(422).end('No.'),
  });
  dev = await startDev({
    resources: [
      ...['text', 'stream', 'log'].map((name) => skill(name, skills.endpoint('text'))),
      skill('error', skills.endpoint('error')),
      skill('schema', { inputSchema, ...skills.endpoint('text') }),
    ],
  });
  // The suite can send no token, and a tool's name here always comes from an id.
  const pairs = Object.entries(FIXTURES).map(([fixed, name]) => [fixed, toolOf(name)]);
  relay = await startRelay(() => dev.url, {
    headers: { authorization: `Bearer ${dev.tester}` },
    inward: (text) => pairs.reduce((all, [fixed, ours]) => all.replaceAll(fixed, ours), text),
    outward: (text) => pairs.reduce((all, [fixed, ours]) => all.replaceAll(ours, fixed), text),
  });
});

afterAll(async () => {
  relay?.close();
  await Promise.all([dev?.stop(), skills?.close()]);
  rmSync(results, { recursive: true });
});

test.each(Object.keys(PASSING))(
  'the suite for %s passes all that applies to a tools server',
  async (revision) => {
    const folder = join(results, revision);
    const args = [SUITE, 'server', '--url', `${relay.url}/mcp`, '--requirements', revision, '--output-dir', folder];
    // It exits with 1, for the scenarios that do not apply.
    await new Promise((resolve) => execFile(process.execPath, args, { maxBuffer: 1e8 }, resolve));
    const checks = readdirSync(folder).flatMap((run) => {
      const scenario = run.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, '');
      return JSON.parse(readFileSync(join(folder, run, 'checks.json'), 'utf8')).map((check) => ({
        scenario,
        ...check,
      }));
    });
    const applicable = checks.filter(({ scenario, id }) =>
      Object.values(NOT_APPLICABLE).every((pattern) => !pattern.test(`${scenario}:${id}`)),
    );

    const failed = applicable.filter(({ status }) => status === 'FAILURE' || status === 'WARNING');
    expect(failed.map(({ scenario, id, errorMessage }) => `${scenario}:${id}: ${errorMessage}`)).toEqual([]);
    const passed = applicable.filter(({ status }) => status === 'SUCCESS').map(({ scenario }) => scenario);
    expect(passed).toEqual(expect.arrayContaining(PASSING[revision]));
  },
  120_000,
);

import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { loadWorkspace } from '../../src/cli/author/workspace.ts';
import { compileSchema } from '../../src/contract/schema.ts';
import { listen, scratch } from '../import/support.ts';
import { skillgate } from '../support/dev.ts';

const data = process.env.SKILLGATE_TEST_DATA;
if (!data) throw new Error('Set SKILLGATE_TEST_DATA to the folder that holds real-tools.jsonl.');

const PAGE = 500;
const lines = readFileSync(join(data, 'real-tools.jsonl'), 'utf8').trim().split('\n');
// Several servers have a tool of the same name.
const tools = lines.map((line) => JSON.parse(line)).map((tool, index) => ({ ...tool, name: `${tool.name}.${index}` }));

function isValid({ inputSchema, outputSchema }) {
  try {
    return [inputSchema, outputSchema ?? {}].every((schema) => compileSchema(schema));
  } catch {
    return false;
  }
}

async function serve(request, response) {
  const { id, method, params } = await json(request);
  const start = Number(params.cursor ?? 0);
  const page = {
    tools: tools.slice(start, start + PAGE),
    nextCursor: start + PAGE < tools.length ? String(start + PAGE) : undefined,
  };
  const result = method === 'tools/list' ? page : { supportedVersions: ['2026-07-28'] };
  response.end(JSON.stringify({ jsonrpc: '2.0', id, result }));
}

test('every valid public tool becomes a Skill that passes lint with its schema intact, and the others are named', async () => {
  const [server, out] = [await listen(serve), scratch()];
  onTestFinished(() => server.close().then(() => rmSync(out, { recursive: true })));
  const { stderr } = await skillgate(['import', 'mcp', server.origin, '--out', out]);

  const invalid = tools.filter((tool) => !isValid(tool)).map(({ name }) => name);
  expect([...stderr.matchAll(/^Left out (.*?\.\d+): \S/gm)].map(([, name]) => name)).toEqual(invalid);
  expect(invalid.length).toBeLessThanOrEqual(14);

  const { resources, faults } = await loadWorkspace([out]);
  expect(faults).toEqual([]);
  const schemas = resources.map(({ resource: { spec } }) => [
    spec.endpoint.mcp.tool,
    typeof spec.inputSchema === 'string' ? JSON.parse(spec.inputSchema) : spec.inputSchema,
  ]);
  const expected = tools
    .filter(({ name }) => !invalid.includes(name))
    .map(({ name, inputSchema }) => [name, inputSchema]);
  expect(Object.fromEntries(schemas)).toEqual(Object.fromEntries(expected));
});

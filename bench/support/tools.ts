// Large catalogs of skills, no two with the same schema, so that no cache flatters the result.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject } from '../../src/api/json.ts';
import { parseResource } from '../../src/api/parse.ts';
import { admit } from '../../src/registry/admission.ts';
import { skill } from '../../test/support/dev.ts';

const VERBS = ['List', 'Create', 'Update', 'Search', 'Cancel', 'Export', 'Approve'];
const NOUNS = [
  'invoice',
  'ticket',
  'parcel',
  'branch',
  'customer',
  'meeting',
  'alert',
  'order',
  'page',
  'file',
  'user',
];

interface Tool {
  readonly description: string;
  readonly inputSchema: JsonObject;
}

const data = process.env.SKILLGATE_TEST_DATA;

export const TOOLS_SOURCE = data ? 'real-tools.jsonl' : 'generated schemas';

function generatedTool(index: number): Tool {
  const noun = NOUNS[index % NOUNS.length];
  const kinds: JsonObject[] = [
    { type: 'string', maxLength: 100 + index },
    { type: 'integer', minimum: 1, maximum: 100, default: 20 },
    { enum: ['open', 'closed', `held-${index}`] },
    { type: 'array', items: { type: 'string' } },
    { type: 'object', properties: { since: { type: 'string', format: 'date-time' }, exact: { type: 'boolean' } } },
    { type: 'string', pattern: `^${noun}-\\d+$` },
  ];
  const fields = Array.from({ length: 1 + (index % 8) }, (_, field) => [
    `${noun}_${field}`,
    { ...kinds[field % kinds.length], description: `Part ${field} of the ${noun} in account ${index}.` },
  ]);
  return {
    description: `${VERBS[index % VERBS.length]} the ${noun} records of account ${index}, newest first.`,
    inputSchema: { type: 'object', required: [`${noun}_0`], properties: Object.fromEntries(fields) },
  };
}

function skillOf({ description, inputSchema }: Tool, index: number, skillUrl: string) {
  // There are fewer real tools than skills, and a title tells the copies apart.
  const schema = { ...inputSchema, title: `Input ${index}` };
  const text = JSON.stringify(schema);
  return skill(`tool-${index}`, {
    description,
    // kubectl would drop a null, so a manifest must give such a schema as text.
    inputSchema: text.includes(':null') ? text : schema,
    outputSchema: { type: 'object', title: `Output ${index}` },
    endpoint: { url: `${skillUrl}/invoke` },
  });
}

/** A few of the published tools have schemas that are not valid. */
function realTools(folder: string, skillUrl: string): Tool[] {
  const lines = readFileSync(join(folder, 'real-tools.jsonl'), 'utf8').trim().split('\n');
  return lines
    .map((line): Tool => JSON.parse(line))
    .filter((tool) => {
      const parsed = parseResource(skillOf(tool, 0, skillUrl));
      return 'resource' in parsed && admit(parsed.resource).length === 0;
    });
}

/** Skills named `tool-0` and so on: from `$SKILLGATE_TEST_DATA/real-tools.jsonl` if that is set, or else generated. */
export function manySkills(count: number, skillUrl: string) {
  const real = data ? realTools(data, skillUrl) : undefined;
  return Array.from({ length: count }, (_, index) =>
    skillOf(real ? real[index % real.length] : generatedTool(index), index, skillUrl),
  );
}

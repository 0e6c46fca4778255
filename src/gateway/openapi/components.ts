import { HEADERS } from '../../api/names.ts';
import { PROBLEMS } from '../../api/problem.ts';
import { mapMembers } from '../../contract/values.ts';
import { MAX_LABEL_LENGTH } from '../../invoke/request.ts';
import { JSON_TYPE, PROBLEM_TYPE } from '../http.ts';

// Everything here is valid in OpenAPI 3.0 and 3.1 alike.

const text = { type: 'string' };
const label = { type: 'string', maxLength: MAX_LABEL_LENGTH };
const flag = { type: 'boolean' };

const NEVER_ANSWERED_TO_A_CALL = new Set(['not_found', 'method_not_allowed', 'cancelled']);
const problems = Object.entries(PROBLEMS).filter(([code]) => !NEVER_ANSWERED_TO_A_CALL.has(code));
const problemsByStatus = Object.groupBy(problems, ([, { status }]) => String(status));

const REQUEST_HEADERS = {
  [HEADERS.idempotencyKey]: { schema: label, description: 'A repeat within 24 hours gets the first answer again.' },
  [HEADERS.dryRun]: { schema: flag, description: 'Stops before any write, and answers 202.' },
  [HEADERS.timeoutMs]: { schema: { type: 'integer', minimum: 1 }, description: "Shortens the skill's deadline." },
  [HEADERS.sessionId]: { schema: label, description: 'Groups calls, for budgets and in the audit log.' },
};

const RESPONSE_HEADERS = {
  [HEADERS.invocationId]: { schema: text, description: "The call's record is at /invocations/{id}." },
  [HEADERS.receipt]: { schema: text, description: 'Signed proof of the call, checked against /.well-known/jwks.json.' },
  [HEADERS.servedBy]: { schema: text, description: 'The exact id of the skill that answered.' },
};

const refer = (section: string, name: string): object => ({ $ref: `#/components/${section}/${name}` });

export const PARAMETERS = Object.keys(REQUEST_HEADERS).map((name) => refer('parameters', name));
export const ANSWER_HEADERS = mapMembers(RESPONSE_HEADERS, (_header, name) => refer('headers', name));
export const OTHER_RESPONSES = {
  202: refer('responses', 'DryRun'),
  ...mapMembers(problemsByStatus, (_problems, status) => refer('responses', `Problem${status}`)),
};

export const PROBLEM_SCHEMA = {
  type: 'object',
  description: 'An RFC 9457 problem.',
  required: ['type', 'title', 'status', 'detail', 'code', 'retryable', 'executed'],
  properties: {
    type: text,
    title: text,
    status: { type: 'integer' },
    detail: text,
    instance: { ...text, description: "The path of the call's record." },
    code: { ...text, enum: problems.map(([code]) => code) },
    retryable: { ...flag, description: 'Whether the same call may safely be sent again.' },
    executed: { ...text, enum: ['no', 'yes', 'unknown'], description: 'Whether the skill ran.' },
    errors: {
      type: 'array',
      description: 'Each place where a value breaks its schema.',
      items: { type: 'object', required: ['pointer', 'message'], properties: { pointer: text, message: text } },
    },
    fallback: { description: "The skill's stand-in value, which is not a real answer." },
  },
};

const plan = {
  type: 'object',
  required: ['dryRun', 'wouldRun'],
  properties: { dryRun: flag, wouldRun: { type: 'object', properties: { skill: text, input: {} } } },
};

/** All components but the schemas. */
export const COMPONENTS = {
  securitySchemes: { token: { type: 'http', scheme: 'bearer', bearerFormat: 'JWT' } },
  parameters: mapMembers(REQUEST_HEADERS, (header, name) => ({ name, in: 'header', ...header })),
  headers: RESPONSE_HEADERS,
  responses: {
    DryRun: { description: 'A dry run stopped before this write.', content: { [JSON_TYPE]: { schema: plan } } },
    ...Object.fromEntries(
      Object.entries(problemsByStatus).map(([status, members = []]) => [
        `Problem${status}`,
        {
          description: members.map(([code, { title }]) => `\`${code}\`: ${title}.`).join('\n\n'),
          content: { [PROBLEM_TYPE]: { schema: refer('schemas', 'Problem') } },
        },
      ]),
    ),
  },
};

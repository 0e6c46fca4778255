import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { API_VERSION } from '../../api/names.ts';

const SKILL = `apiVersion: ${API_VERSION}
kind: Skill
metadata:
  name: split-bill
spec:
  id: demo:split:bill:v1
  description: Splits a bill into shares that differ by at most one cent.
  inputSchema:
    type: object
    required: [cents, people]
    properties:
      cents: {type: integer, minimum: 0, maximum: 1000000000, description: The total in cents.}
      people: {type: integer, minimum: 1, maximum: 100}
  outputSchema:
    type: object
    required: [shares]
    properties:
      shares: {type: array, items: {type: integer, minimum: 0}}
  # Every answer must pass these before a caller sees it.
  verificationHooks:
    - name: one-share-each
      expression: $.shares.length == input.people
      errorMessage: The number of shares is not the number of people.
  # A new revision must pass these before it takes any call.
  examples:
    - name: uneven
      input: {cents: 1000, people: 3}
      output: {shares: [334, 333, 333]}
    - name: alone
      input: {cents: 250, people: 1}
      output: {shares: [250]}
  sandbox:
    source: |
      export default ({ cents, people }) => {
        const share = Math.floor(cents / people);
        return { shares: Array.from({ length: people }, (_, i) => share + (i < cents % people ? 1 : 0)) };
      };
`;

const GRANT = `# Nobody may call a skill until a grant says so.
apiVersion: ${API_VERSION}
kind: SkillGrant
metadata:
  name: split-bill
spec:
  subjects:
    - agent: demo # under \`skillgate dev\`
    - serviceAccount: {namespace: default, name: agent} # in a cluster
  skills: ["demo:split:bill:*"]
`;

export async function init(folder: string): Promise<void> {
  const files = new Map([
    [join(folder, 'skill.yaml'), SKILL],
    [join(folder, 'grant.yaml'), GRANT],
  ]);
  const taken = [...files.keys()].find(existsSync);
  if (taken) throw new Error(`${taken} exists, so nothing was written: name another folder`);
  await mkdir(folder, { recursive: true });
  for (const [path, text] of files) await writeFile(path, text, { flag: 'wx' });
  console.log(`Wrote ${[...files.keys()].join(' and ')}. Serve them with:\n\n  skillgate dev ${folder}`);
}

import { setting } from '../support/kubectl.ts';
import { container, skill } from '../support/resources.ts';
import { KILLABLE } from './kill.ts';

export const READ = 'faults:read:number:v1';
export const WRITE = 'faults:write:number:v1';

/** One write, as the skill reported it to the counter before doing anything else. */
export interface Execution {
  key: string;
  invocation: string;
  pod: string;
}

const REPORT = `await fetch('http://counter', {
  method: 'POST',
  body: JSON.stringify({ key: input.key, invocation: headers['skill-invocation-id'], pod: process.env.HOSTNAME }),
});`;

const IMAGES = ['SKILLGATE_IMAGE', 'SKILLGATE_EXAMPLES_IMAGE'];

/** Echoes its input after `ms`. An older release's pods would break its schema, so a call that paired them would fail. */
function echo(name: string, release: number, work: string, spec: object): any {
  const handler = `async (input, headers) => {
    ${work}
    await new Promise((resolve) => setTimeout(resolve, input.ms));
    return { input, release: ${release} };
  }`;
  return skill(name, {
    outputSchema: {
      type: 'object',
      required: ['release'],
      properties: { release: { type: 'integer', minimum: release } },
    },
    // Slow, so that a rollout lasts long enough to be interrupted.
    examples: [{ name: 'slow', input: { ms: 2000 }, safe: true }],
    container: container(handler, setting(IMAGES[release % 2])),
    replicas: 2,
    podTemplate: KILLABLE,
    ...spec,
  });
}

export const skillsAt = (release: number): any[] => [
  echo('reader', release, '', { id: READ }),
  echo('writer', release, REPORT, { id: WRITE, effects: 'write' }),
];

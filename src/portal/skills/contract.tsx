import type { VNode } from 'preact';
import type { Json } from '../../api/json.ts';
import { pretty } from '../format.ts';
import { Badge, SkillLink } from '../parts/badges.tsx';
import { Code } from '../parts/code.tsx';
import { Card, Table } from '../parts/layout.tsx';
import { fieldsOf } from './schema-fields.ts';
import type { Skill } from './skill.ts';

export function Contract({ skill }: { skill: Skill }): VNode {
  const { verificationHooks: hooks, examples, fallback } = skill;
  return (
    <>
      <div class="halves">
        <Schema title="Input" schema={skill.inputSchema} />
        <Schema title="Output" schema={skill.outputSchema} />
      </div>
      <Card title="Checks on every output">
        {hooks.length === 0 && <p class="muted">None beyond the output schema.</p>}
        <ul class="lines">
          {hooks.map(({ name, expression, errorMessage }) => (
            <li key={name} class="field">
              <b>{name}</b>
              <code>{expression}</code>
              {errorMessage && <span class="muted">If it fails: {errorMessage}</span>}
            </li>
          ))}
        </ul>
      </Card>
      <Callees skill={skill} />
      {fallback?.value !== undefined && (
        <Card title="Fallback value" aside={<span class="muted fine">Returned inside the error, never as a 200</span>}>
          <Code label="Fallback value" text={pretty(fallback.value)} />
        </Card>
      )}
      {examples.map(({ name, input, output }) => (
        <Card key={name} title={`Example: ${name}`}>
          <div class="halves">
            <Code label="Example input" text={pretty(input)} />
            {output !== undefined && <Code label="Example output" text={pretty(output)} />}
          </div>
        </Card>
      ))}
    </>
  );
}

function Schema({ title, schema }: { title: string; schema: Json }): VNode {
  const fields = fieldsOf(schema);
  return (
    <Card title={title}>
      <ul class="lines">
        {fields.map(({ path, type, required, description, rules }) => (
          <li key={path} class="field">
            <span class="row">
              <b class="mono">{path}</b>
              <span class="muted">{type}</span>
              {required && <Badge tone="info">required</Badge>}
            </span>
            {description}
            {rules.length > 0 && <span class="mono muted">{rules.join(' · ')}</span>}
          </li>
        ))}
      </ul>
      <details open={fields.length === 0}>
        <summary>JSON Schema</summary>
        <Code label={`${title} schema`} text={pretty(schema)} />
      </details>
    </Card>
  );
}

type Callee = readonly [role: string, reference: string | undefined, when?: string];

function Callees({ skill }: { skill: Skill }): VNode | null {
  const { steps = [], routes = [], actions = {}, dependencies = [], verificationHooks, fallback } = skill;
  const callees: Callee[] = [
    ...steps.map((step, index): Callee => [`Step ${index + 1}`, step.skill, step.when]),
    ...routes.map((route): Callee => ['Route', route.skill, route.when]),
    ...verificationHooks.map((hook): Callee => [`Check ${hook.name}`, hook.skill]),
    ...Object.entries(actions).map(([action, reference]): Callee => [`Action ${action}`, reference]),
    ['Fallback', fallback?.skill],
    ...dependencies.map((reference): Callee => ['Dependency', reference]),
  ];
  const rows = callees.flatMap(([role, reference, when], index) =>
    reference === undefined ? (
      []
    ) : (
      <tr key={index}>
        <td>{role}</td>
        {/* A resource's name, unlike an id, has no page. */}
        <td>{reference.includes(':') ? <SkillLink id={reference} /> : <span class="mono">{reference}</span>}</td>
        <td>{when && <code>{when}</code>}</td>
      </tr>
    ),
  );
  if (rows.length === 0) return null;
  return (
    <Card title="Skills that it uses">
      <Table columns={['As', 'Skill', 'When']}>{rows}</Table>
    </Card>
  );
}

import { isJsonObject, type Json } from '../api/json.ts';
import { memberOf, sizeOf, type Step } from './values.ts';
import { quote } from './wording.ts';

type Scope = Record<string, Json | undefined>;
type Render = (scope: Scope) => Json | undefined;

export interface TemplateReference {
  readonly root: string;
  readonly path: readonly Step[];
  /** Where in the template it stands. */
  readonly at: readonly Step[];
  /** Whether it is the whole string, and so keeps its value's type. */
  readonly whole: boolean;
}

export interface Template {
  /** The result shares values with `scope`. A missing whole value drops its key; one in text or a list throws. */
  render(scope: Scope): Json | undefined;
  readonly references: readonly TemplateReference[];
}

export class TemplateError extends Error {}

/** A template can repeat a value any number of times, and its result is written out before it is measured. */
const MAX_MEBIBYTES = 32;
const STEP = /\.([\p{L}\p{N}_$@-]+)|\[(-?\d{1,9})\]|\['([^']*)'\]|\["([^"]*)"\]/guy;
const INDEX = /^(?:0|[1-9]\d{0,8})$/;

/** A path whose first part is none of `names` reads from `input`. */
export function compileTemplate(template: Json, names: readonly string[]): Template {
  const references: TemplateReference[] = [];

  function compile(part: Json, at: readonly Step[]): Render {
    if (typeof part === 'string') return compileText(part, at);
    if (Array.isArray(part)) {
      // Dropping an item would move the ones after it.
      const items = part.map((item, index) => required(compile(item, [...at, index]), item));
      return (scope) => items.map((item) => item(scope));
    }
    if (!isJsonObject(part)) return () => part;
    const members = Object.entries(part).map(([key, member]) => [key, compile(member, [...at, key])] as const);
    return (scope) => {
      const rendered = members.map(([key, member]) => [key, member(scope)] as const);
      return Object.fromEntries(rendered.filter(([, value]) => value !== undefined)) as Json;
    };
  }

  function compileText(text: string, at: readonly Step[]): Render {
    const [head = '', ...tails] = text.split(/\{\{(?!\{)/);
    if (tails.length === 0) return () => text;
    const pieces = tails.map((tail) => {
      const end = tail.indexOf('}}');
      if (end === -1) throw new TemplateError(`${quote(text)} opens "{{" and does not close it`);
      const source = tail.slice(0, end).trim();
      const after = tail.slice(end + 2);
      const reference = { ...parsePath(source, names), at, whole: !head && !after && tails.length === 1 };
      references.push(reference);
      const read: Render = (scope) => valueOf(reference, scope);
      return { read: reference.whole ? read : required(read, `{{${source}}}`), whole: reference.whole, after };
    });
    if (pieces[0]?.whole) return pieces[0].read;
    return (scope) => pieces.reduce((done, { read, after }) => done + textOf(read(scope)) + after, head);
  }

  const render = compile(template, []);
  return {
    references,
    render(scope) {
      if (references.length > 1) refuseGrowth(references, scope);
      return render(scope);
    },
  };
}

function valueOf({ root, path }: TemplateReference, scope: Scope): Json | undefined {
  return path.reduce(memberOf, memberOf(scope as Json, root));
}

function refuseGrowth(references: readonly TemplateReference[], scope: Scope): void {
  let size = 0;
  for (const reference of references) {
    size += sizeOf(valueOf(reference, scope));
    if (size > MAX_MEBIBYTES << 20)
      throw new TemplateError(`The template's values come to more than ${MAX_MEBIBYTES} MiB`);
  }
}

function required(render: Render, source: Json): (scope: Scope) => Json {
  return (scope) => {
    const value = render(scope);
    if (value === undefined) throw new TemplateError(`${quote(source)} has no value`);
    return value;
  };
}

function textOf(value: Json | undefined): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

function parsePath(source: string, names: readonly string[]): { root: string; path: Step[] } {
  const text = source.startsWith('[') ? source : `.${source}`;
  const matches = [...text.matchAll(STEP)];
  if (matches.map(([match]) => match).join('') !== text) {
    throw new TemplateError(`${quote(`{{${source}}}`)} is not a path such as {{name.field}} or {{name.list[0]}}`);
  }
  const steps = matches.map(([, name, index, single, double]): Step => {
    if (name !== undefined) return INDEX.test(name) ? Number(name) : name;
    return single ?? double ?? Number(index);
  });
  const first = String(steps[0]);
  return first === 'input' || names.includes(first)
    ? { root: first, path: steps.slice(1) }
    : { root: 'input', path: steps };
}

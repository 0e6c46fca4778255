import type { Json } from '../api/json.ts';
import { spend, withinBudget } from './budget.ts';
import { METHODS, type Operation, OPERATORS, subtract } from './expression-operators.ts';
import { compilePath, pathText } from './expression-paths.ts';
import { ExpressionError, parseExpression, type Term } from './expression-syntax.ts';
import { quote, quoteAll } from './wording.ts';

export { ExpressionError };

type Scope = Record<string, Json | undefined>;
/** Undefined is a missing value or a type mismatch. Every operator passes it on, so nothing turns it into `true`. */
type Evaluate = (scope: Scope) => Json | undefined;
type TermOf<Kind> = Extract<Term, { kind: Kind }>;
/** The arrow parameters in reach, each with the item that it now stands for. */
type Parameters = ReadonlyMap<string, { item: Json }>;

export interface Expression {
  test(scope: Scope): boolean;
  /** The value at each path that the expression names. Missing ones are left out. */
  observe(scope: Scope): Record<string, Json>;
  readonly roots: ReadonlySet<string>;
}

/** `names` are the roots that it may read, such as `$` and `input`. */
export function compileExpression(source: string, names: readonly string[]): Expression {
  const compiler = new Compiler(names);
  const evaluate = compiler.compile(parseExpression(source), new Map());
  const { roots, paths } = compiler;
  const readPaths = (scope: Scope): Record<string, Json> => {
    const seen = [...paths].map(([text, read]) => [text, read(scope)] as const);
    return Object.fromEntries(seen.filter(([, value]) => value !== undefined)) as Record<string, Json>;
  };
  return {
    test: (scope) => withinBudget(scope, evaluate) === true,
    observe: (scope) => withinBudget(scope, readPaths) ?? {},
    roots,
  };
}

class Compiler {
  readonly roots = new Set<string>();
  readonly paths = new Map<string, Evaluate>();
  readonly #names: readonly string[];
  #terms = 0;

  constructor(names: readonly string[]) {
    this.#names = names;
  }

  compile(term: Term, parameters: Parameters): Evaluate {
    this.#terms++;
    switch (term.kind) {
      case 'literal':
        return () => term.value;
      case 'list': {
        const items = term.items.map((item) => this.compile(item, parameters));
        return (scope) => {
          const values = items.map((item) => item(scope));
          return values.includes(undefined) ? undefined : (values as Json[]);
        };
      }
      case 'name':
        return this.#path({ kind: 'path', base: term, steps: [] }, parameters);
      case 'path':
        return this.#path(term, parameters);
      case 'unary':
        return unary(term.operator, this.compile(term.operand, parameters));
      case 'binary':
        return this.#binary(term, parameters);
      case 'call':
        return this.#call(term, parameters);
    }
  }

  #path({ base, steps }: TermOf<'path'>, parameters: Parameters): Evaluate {
    this.#terms += steps.length;
    const follow = compilePath(steps);
    if (base.kind !== 'name') {
      const start = this.compile(base, parameters);
      return (scope) => follow(start(scope));
    }
    const { name } = base;
    const parameter = parameters.get(name);
    if (parameter) return () => follow(parameter.item);
    if (!this.#names.includes(name)) {
      throw new ExpressionError(`Unknown name ${quote(name)}: a path starts with one of ${quoteAll(this.#names)}`);
    }
    const read: Evaluate = (scope) => follow(Object.hasOwn(scope, name) ? scope[name] : undefined);
    this.roots.add(name);
    this.paths.set(pathText(name, steps), read);
    return read;
  }

  #binary({ operator, left, right }: TermOf<'binary'>, parameters: Parameters): Evaluate {
    if (operator === '=>') throw new ExpressionError('An arrow function is allowed only inside every() or some()');
    const [first, second] = [this.compile(left, parameters), this.compile(right, parameters)];
    if (operator === '&&' || operator === '||') return logical(operator === '||', first, second);
    if (/^[=!]=/.test(operator) && [left, right].some((side) => side.kind === 'literal' && side.value === null)) {
      // Any value may be compared with a written null.
      const wanted = operator.startsWith('=');
      return apply((a, b) => (a === b) === wanted, first, second);
    }
    const operation = OPERATORS.get(operator);
    if (!operation) throw new ExpressionError(`The operator ${quote(operator)} is not supported`);
    return apply(operation, first, second);
  }

  #call({ method, target, argument }: TermOf<'call'>, parameters: Parameters): Evaluate {
    const subject = this.compile(target, parameters);
    const operation = METHODS.get(method);
    if (operation) return apply(operation, subject, this.compile(argument, parameters));
    if (method !== 'every' && method !== 'some') {
      throw new ExpressionError(
        `Unknown method ${quote(method)}: use ${quoteAll([...METHODS.keys(), 'every', 'some'])}`,
      );
    }
    if (argument.kind !== 'binary' || argument.operator !== '=>' || argument.left.kind !== 'name') {
      throw new ExpressionError(`${method}() takes an arrow function of one item, as in ${method}(x => x > 0)`);
    }
    const parameter: { item: Json } = { item: null };
    const termsBefore = this.#terms;
    const condition = this.compile(argument.right, new Map(parameters).set(argument.left.name, parameter));
    const stepsPerItem = 2 * (this.#terms - termsBefore);
    return (scope) => {
      const list = subject(scope);
      if (!Array.isArray(list)) return undefined;
      spend(stepsPerItem * list.length);
      // Every item is tried, so that a mismatch fails wherever in the list it stands.
      let passed = 0;
      for (const item of list) {
        parameter.item = item;
        const verdict = condition(scope);
        parameter.item = null;
        if (typeof verdict !== 'boolean') return undefined;
        if (verdict) passed++;
      }
      return method === 'every' ? passed === list.length : passed > 0;
    };
  }
}

function apply(operation: Operation, first: Evaluate, second: Evaluate): Evaluate {
  return (scope) => {
    const left = first(scope);
    const right = second(scope);
    return left === undefined || right === undefined ? undefined : operation(left, right);
  };
}

function logical(decisive: boolean, first: Evaluate, second: Evaluate): Evaluate {
  return (scope) => {
    const left = first(scope);
    if (left === decisive) return left;
    const right = left === !decisive ? second(scope) : undefined;
    return typeof right === 'boolean' ? right : undefined;
  };
}

function unary(operator: string, operand: Evaluate): Evaluate {
  if (operator === '-') return apply(subtract, () => 0, operand);
  if (operator !== '!') throw new ExpressionError(`The operator ${quote(operator)} is not supported`);
  return (scope) => {
    const value = operand(scope);
    return typeof value === 'boolean' ? !value : undefined;
  };
}

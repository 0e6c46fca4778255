import { stripTypeScriptTypes } from 'node:module';
import { parse, type Node, type Program } from 'acorn';
import { messageOf } from '../api/problem.ts';

/** What keeps a sandbox module from running, if anything. It executes none of the source. */
export function sourceFault(source: string): string | undefined {
  try {
    toJavaScript(source);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** Checks a sandbox module and blanks out its types, so that every line keeps its number. */
export function toJavaScript(source: string): string {
  const code = stripTypes(source);
  const program = parseModule(code);
  const imported = findImport(program);
  if (imported) {
    throw new Error(`line ${imported.loc?.start.line}: a sandbox cannot import modules; put the code in this source`);
  }
  if (!program.body.some(exportsDefault)) {
    throw new Error('there is no default export; write `export default (input) => output`');
  }
  return code;
}

function stripTypes(source: string): string {
  // Node announces on stderr that this function is experimental, which is no news that a user can act on.
  const emitWarning = process.emitWarning.bind(process);
  process.emitWarning = () => {};
  try {
    return stripTypeScriptTypes(source);
  } catch (error) {
    // The position is given only at the head of the stack.
    const line = /^:(\d+)/.exec((error as Error).stack ?? '')?.[1];
    throw syntaxError(line, messageOf(error));
  } finally {
    process.emitWarning = emitWarning;
  }
}

function parseModule(code: string): Program {
  try {
    return parse(code, { ecmaVersion: 2025, sourceType: 'module', locations: true });
  } catch (error) {
    const [, reason = messageOf(error), line] = /^(.*) \((\d+):\d+\)$/s.exec(messageOf(error)) ?? [];
    throw syntaxError(line, reason);
  }
}

function syntaxError(line: string | undefined, reason: string): Error {
  return new Error(`${line ? `line ${line}: ` : ''}syntax error: ${reason}`);
}

/** `import`, `import()` and `export … from` are the nodes that have a `source`. */
function findImport(program: Program): Node | undefined {
  const parts: unknown[] = [program];
  for (const part of parts) {
    if (typeof part !== 'object' || part === null) continue;
    if ('type' in part && 'source' in part && part.source) return part as unknown as Node;
    for (const child of Object.values(part)) parts.push(child);
  }
  return undefined;
}

function exportsDefault(statement: Program['body'][number]): boolean {
  if (statement.type !== 'ExportNamedDeclaration') return statement.type === 'ExportDefaultDeclaration';
  return statement.specifiers.some(
    ({ exported }) => ('name' in exported ? exported.name : exported.value) === 'default',
  );
}

export type Row = Record<string, number | string | undefined>;

export type Target = { readonly what: string; readonly figure: number } & ({ atMost: number } | { atLeast: number });

/** Three digits, which is more than a benchmark can repeat. */
const FIGURE = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

function textOf(cell: Row[string]): string {
  return typeof cell === 'number' ? FIGURE.format(cell) : (cell ?? '');
}

/** Prints Markdown that also lines up in a terminal. `corner` heads the column of row names. */
export function printTable(corner: string, rows: Record<string, Row>): void {
  const columns = [...new Set(Object.values(rows).flatMap(Object.keys))];
  const head = [corner, ...columns];
  const body = Object.entries(rows).map(([name, row]) => [name, ...columns.map((column) => textOf(row[column]))]);
  const widths = head.map((title, index) => Math.max(3, title.length, ...body.map((cells) => cells[index].length)));
  const rule = widths.map((width, index) => (index === 0 ? '-' : ':').padStart(width, '-'));
  console.log();
  for (const cells of [head, rule, ...body]) {
    const padded = cells.map((cell, index) => (index === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[index])));
    console.log(`| ${padded.join(' | ')} |`);
  }
}

/** Turns rows into columns, for a few subjects with many figures each. */
export function transposed(rows: Record<string, Row>): Record<string, Row> {
  const turned: Record<string, Row> = {};
  for (const [name, row] of Object.entries(rows)) {
    for (const [column, cell] of Object.entries(row)) (turned[column] ??= {})[name] = cell;
  }
  return turned;
}

/** A missed target is a finding and not a failure, since it may be the machine's. */
export function printTargets(targets: readonly Target[]): void {
  const rows = targets.map((target): [string, Row] => {
    const { what, figure } = target;
    const [goal, met] =
      'atMost' in target
        ? [`at most ${target.atMost}`, figure <= target.atMost]
        : [`at least ${target.atLeast}`, figure >= target.atLeast];
    return [what, { figure, goal, verdict: met ? 'met' : 'MISSED' }];
  });
  printTable('Target', Object.fromEntries(rows));
}

import type { OutputFlags } from '../commands/connection-options.ts';

/** Controls that a terminal would obey, and those that reorder text. Line feed and tab are harmless. */
const CONTROLS = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Shows control characters as JSON escapes, so JSON text keeps its meaning. */
export function printable(text: string): string {
  return text.replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function printJson(value: unknown): void {
  console.log(printable(JSON.stringify(value, null, 2)));
}

/** Prints `value` under `-o json`, and otherwise what `asText` makes. */
export function print({ output }: OutputFlags, value: unknown, asText: () => string): void {
  if (output === 'json') printJson(value);
  else console.log(printable(asText()));
}

export function oneLine(text: string): string {
  return text.trim().replace(/\s+/g, ' ');
}

/** Aligns rows in columns, each row on one line. */
export function table(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map((cell) => printable(oneLine(cell))));
  const widths: number[] = [];
  for (const row of cells)
    row.forEach(({ length }, column) => (widths[column] = Math.max(widths[column] ?? 0, length)));
  const aligned = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
  return cells.map((row) => aligned(row).trimEnd()).join('\n');
}

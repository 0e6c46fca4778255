const LONGEST_TEXT = 200;
const LONGEST_LIST = 20;

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function shorten(text: string): string {
  return text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT).toWellFormed()}…` : text;
}

export function quote(value: unknown): string {
  return shorten(JSON.stringify(value));
}

export function quoteAll(values: readonly unknown[]): string {
  const shown = values.slice(0, LONGEST_LIST).map(quote).join(', ');
  return values.length > LONGEST_LIST ? `${shown} and ${values.length - LONGEST_LIST} more` : shown;
}

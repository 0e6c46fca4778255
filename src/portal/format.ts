const three = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const moment = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'medium' });

export function duration(ms: number | undefined): string {
  if (ms === undefined) return '–';
  return ms < 1000 ? `${three.format(Number(ms.toFixed(2)))} ms` : `${three.format(ms / 1000)} s`;
}

export function count(value: number, noun?: string): string {
  const digits = value.toLocaleString('en');
  return noun ? `${digits} ${noun}${value === 1 ? '' : 's'}` : digits;
}

export function percent(part: number, whole: number): string {
  return whole === 0 ? '–' : `${three.format((100 * part) / whole)}%`;
}

/** In the reader's time zone. */
export function time(at: number | string): string {
  return moment.format(new Date(at));
}

export function timeSpan(from: number, to: number): [string, string] {
  const sameDay = new Date(from).toDateString() === new Date(to).toDateString();
  const show = (at: number): string => (sameDay ? new Date(at).toLocaleTimeString('en-GB') : time(at));
  return [show(from), show(to)];
}

/** A text that begins with an id or a path keeps its case. */
export function sentence(text: string): string {
  return text.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase()) + (/[.?!]$/.test(text) ? '' : '.');
}

export function pretty(value: unknown): string {
  return JSON.stringify(value, null, 2);
}

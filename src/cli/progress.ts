const TERMINAL_INTERVAL_MS = 500;
const LOG_INTERVAL_MS = 10_000;
const CLEAR_LINE = '\r\u001b[K';

/** Tells on standard error how far long work has come. Short work prints nothing. */
export async function withProgress<T>(
  activity: string,
  unit: string,
  work: (report: (count: number) => void) => Promise<T>,
): Promise<T> {
  const { stderr } = process;
  const start = performance.now();
  let done = 0;
  const show = (): void => {
    const seconds = Math.round((performance.now() - start) / 1000);
    const line = `${activity}: ${done > 0 ? `${done.toLocaleString('en')} ${unit} in ` : ''}${seconds} s`;
    // The cursor goes back, so that a result on the same terminal overwrites the line.
    stderr.write(stderr.isTTY ? `${CLEAR_LINE}${line}\r` : `${line}\n`);
  };
  const timer = setInterval(show, stderr.isTTY ? TERMINAL_INTERVAL_MS : LOG_INTERVAL_MS);
  try {
    return await work((count) => (done = count));
  } finally {
    clearInterval(timer);
    if (stderr.isTTY) stderr.write(CLEAR_LINE);
  }
}

/** Passes lines on, and reports how many there have been. */
export async function* counted(lines: AsyncIterable<string>, report: (count: number) => void): AsyncGenerator<string> {
  let count = 0;
  for await (const line of lines) {
    report(++count);
    yield line;
  }
}

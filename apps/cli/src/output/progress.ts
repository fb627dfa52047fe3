import { isInteractive, printableLine, tell } from './terminal.ts';

const FRAMES = ['-', '\\', '|', '/'];
const FRAME_MS = 200;
const NOTICE_MS = 5000;
const CLEAR_LINE = '\r\x1b[K';

/** Shows that work goes on: a spinner on a terminal, and elsewhere one line once it has taken a while. */
export async function withProgress<Result>(label: string, work: Promise<Result>): Promise<Result> {
  const { stderr } = process;
  if (!isInteractive(stderr)) {
    const notice = setTimeout(() => tell(`${label}…`), NOTICE_MS);
    return work.finally(() => clearTimeout(notice));
  }
  // A line that wraps cannot be drawn over, and a character may take two columns.
  const shown = printableLine(label).slice(0, Math.max((stderr.columns || 80) / 2, 20));
  const began = performance.now();
  let frame = 0;
  const spinner = setInterval(() => {
    const seconds = Math.floor((performance.now() - began) / 1000);
    stderr.write(`${CLEAR_LINE}${FRAMES[frame++ % FRAMES.length] ?? ''} ${shown}… ${seconds} s`);
  }, FRAME_MS);
  return work.finally(() => {
    clearInterval(spinner);
    if (frame > 0) stderr.write(CLEAR_LINE);
  });
}

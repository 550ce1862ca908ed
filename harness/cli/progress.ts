import { clearLine, cursorTo } from 'node:readline';
import { formatCount } from '../formats/text.js';

/** One line on stderr that rewrites itself. Piped output gets none of it. */
export const progressLine = {
  show(text: string): void {
    if (!process.stderr.isTTY) return;
    cursorTo(process.stderr, 0);
    process.stderr.write(text);
    clearLine(process.stderr, 1);
  },
  clear(): void {
    this.show('');
  },
};

const TERMINAL_EVERY_MS = 200;
const LOG_EVERY_MS = 30_000;

/** Shows how many runs are done, and the time left. Where there is no terminal, long work gets a line now and then. */
export function countdown(doneAtStart: number, total: number, now = () => performance.now()): (done: number) => void {
  const startMs = now();
  let shownMs = startMs;
  return (done) => {
    if (now() - shownMs < (process.stderr.isTTY ? TERMINAL_EVERY_MS : LOG_EVERY_MS)) return;
    shownMs = now();
    const seconds = Math.ceil((((shownMs - startMs) / (done - doneAtStart)) * (total - done)) / 1000);
    const left = seconds < 120 ? `${seconds}s` : `${Math.round(seconds / 60)}min`;
    const text = `  ${formatCount(done)} of ${formatCount(total)} runs, about ${left} left`;
    if (process.stderr.isTTY) progressLine.show(text);
    else process.stderr.write(`${text}\n`);
  };
}

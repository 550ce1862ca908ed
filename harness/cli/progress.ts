import { clearLine, cursorTo } from 'node:readline';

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

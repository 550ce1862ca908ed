export interface Terminal {
  out(text: string): void;
  error(text: string): void;
  /** Nothing more will be printed. */
  end?(): void;
}

/** How long what is still open may take to close by itself. */
const LINGER_MS = 250;

/** This process's streams. A user's module shares the process, and is allowed neither to print on stdout nor to keep it alive. */
export function processTerminal(): Terminal {
  const { stdout, stderr } = process;
  // A reader such as `head` may leave early, which is no reason to lose the exit code.
  for (const stream of [stdout, stderr]) stream.on('error', () => {});
  const write = stdout.write.bind(stdout);
  stdout.write = stderr.write.bind(stderr);
  const exitSoon = (): void => void setTimeout(process.exit, LINGER_MS).unref();
  return {
    out: (text) => void write(text),
    error: (text) => void stderr.write(text),
    // An empty write is done only when all before it has gone to the reader.
    end: () => void write('', () => stderr.write('', exitSoon)),
  };
}

import { setImmediate } from 'node:timers/promises';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/**
 * Until the returned function is called, Ctrl-C first tidies up, and then ends the process as it would have. A second
 * one ends it at once. No handler runs while this thread simulates, so use it only around work that waits.
 */
export function onInterrupt(tidy: () => unknown): () => void {
  const forget = (): void => {
    for (const signal of SIGNALS) process.off(signal, handle);
  };
  const handle = async (signal: NodeJS.Signals): Promise<void> => {
    forget();
    try {
      await tidy();
    } finally {
      process.kill(process.pid, signal);
    }
  };
  for (const signal of SIGNALS) process.on(signal, handle);
  return forget;
}

/** Holds Ctrl-C back until some short work is done. */
export async function uninterrupted<Result>(work: () => Result): Promise<Result> {
  const forget = onInterrupt(() => {});
  try {
    const result = work();
    // Signals are read once in each turn of the event loop, and this turn may be past that point.
    await setImmediate();
    await setImmediate();
    return result;
  } finally {
    forget();
  }
}

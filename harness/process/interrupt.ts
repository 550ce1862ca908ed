import { EventEmitter } from 'node:events';
import { constants } from 'node:os';
import { setImmediate } from 'node:timers/promises';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** The real `process.exit`, taken before any user's module is loaded and it is replaced. */
export const exitProcess = process.exit.bind(process);

/** Adds a hook of gatesim's own, which `process.on` ignores once a user's module is loaded. Returns its remover. */
export function onProcessEvent(event: string, listener: (signal: NodeJS.Signals) => void): () => void {
  EventEmitter.prototype.on.call(process, event, listener);
  return () => void process.off(event, listener);
}

/**
 * Until the returned function is called, Ctrl-C first tidies up, and then ends the process as it would have. A second
 * Ctrl-C ends it at once. No handler runs while this thread simulates, so use it only around work that waits.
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
      // Process 1 of a container survives its own signal, and so does a process in which other code has a hook on it.
      EventEmitter.prototype.removeAllListeners.call(process, 'exit');
      exitProcess(128 + constants.signals[signal]);
    }
  };
  for (const signal of SIGNALS) onProcessEvent(signal, handle);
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

import { fstatSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers';
import { inspect } from 'node:util';
import { keepShieldUntilExit } from '../adapters/shield-process.js';
import { exitProcess } from '../process/interrupt.js';
import { EXIT, type ExitCode } from './command.js';

export interface Terminal {
  out(text: string): void;
  error(text: string): void;
  /** Nothing more will be printed. */
  end?(exitCode: ExitCode): void;
}

/** How long what is still open may take to close by itself. */
const LINGER_MS = 250;
/** The errors of a reader that has left early, such as `head`. They do not change the exit code. */
const READER_LEFT: ReadonlySet<unknown> = new Set(['EPIPE', 'ECONNRESET']);

/**
 * This process's streams and its exit code. A user's module shares the process. It may not print on stdout, close a
 * stream, keep the process alive or change the code.
 */
export function processTerminal(): Terminal {
  const { stdout, stderr } = process;
  const [write, writeError] = [stdout.write.bind(stdout), stderr.write.bind(stderr)];
  const isToFile = fstatSync(stdout.fd).isFile();
  let outputError: NodeJS.ErrnoException | undefined;
  let finalCode: ExitCode | undefined;
  const noteError = (error: unknown): void => {
    outputError ??= (error ?? undefined) as NodeJS.ErrnoException | undefined;
  };
  for (const stream of [stdout, stderr]) {
    stream.on('error', () => {});
    stream.end = (() => stream) as never;
  }
  stdout.write = writeError;
  keepShieldUntilExit();
  enforceExitCode(() => finalCode, writeError);
  return {
    out(text) {
      try {
        // Node's stream for a file ignores a short write, which is how a disk that fills up first shows.
        if (isToFile) writeFileSync(stdout.fd, text);
        else write(text, noteError);
      } catch (error) {
        noteError(error);
      }
    },
    error: (text) => void writeError(text),
    // An empty write is done only when all before it has gone to the reader.
    end: (exitCode) =>
      void write('', () => {
        const isLost = outputError !== undefined && !READER_LEFT.has(outputError.code);
        finalCode = isLost ? EXIT.badInput : exitCode;
        const complaint = isLost ? `error: could not write to stdout: ${outputError?.message}\n` : '';
        writeError(complaint, () => setTimeout(exitProcess, LINGER_MS).unref());
      }),
  };
}

/** Runs the other exit hooks, and then exits with the command's code whatever they did. With no code yet, that is 2. */
function enforceExitCode(finalCode: () => ExitCode | undefined, writeError: (text: string) => unknown): void {
  let lastUncaught: unknown;
  process.on('uncaughtExceptionMonitor', (error) => {
    lastUncaught = error;
  });
  const onExit = (): void => {
    const code = finalCode() ?? EXIT.badInput;
    if (finalCode() === undefined) {
      const cause = lastUncaught === undefined ? 'it waited for something that never came' : inspect(lastUncaught);
      writeError(`error: the command ended with no verdict: ${cause}\n`);
    }
    for (const hook of process.listeners('exit').filter((each) => each !== onExit)) {
      try {
        hook.call(process, code);
      } catch {
        // The verdict has been given, and a hook that fails or calls process.exit has no say in it.
      }
    }
    exitProcess(code);
  };
  process.prependListener('exit', onExit);
}

import fs, { fstatSync } from 'node:fs';
import { setTimeout } from 'node:timers';
import { inspect } from 'node:util';
import { keepShieldUntilExit } from '../adapters/shield-process.js';
import { exitProcess } from '../process/interrupt.js';
import { EXIT, type ExitCode } from './command.js';

export interface Terminal {
  /** With `mustWait`, it returns only when the reader has room for the text, so that no text piles up in memory. */
  out(text: string, mustWait?: boolean): void;
  error(text: string): void;
  /** Nothing more will be printed. */
  end?(exitCode: ExitCode): void;
}

/** The real `writeSync`, taken before the shield sends a module's writes on stdout to stderr. */
const { writeSync } = fs;
/** How long timers and sockets that are still open get to close by themselves, before the process is ended. */
const LINGER_MS = 250;
/** The errors of a reader that has left early, such as `head`. They do not change the exit code. */
const READER_LEFT: ReadonlySet<unknown> = new Set(['EPIPE', 'ECONNRESET']);

/**
 * Takes over this process's streams and exit code. A user's module runs in the same process, and must not be able to
 * print on stdout, close a stream, keep the process alive or change the exit code.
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
    out(text, mustWait = false) {
      try {
        // Node's stream for a file ignores a short write, which is the first sign of a full disk.
        if (isToFile || (mustWait && !stdout.isTTY)) writeAndWait(stdout.fd, text);
        else write(text, noteError);
      } catch (error) {
        noteError(error);
      }
    },
    error: (text) => void writeError(text),
    // The callback of an empty write runs only when all earlier output has gone to the reader.
    end: (exitCode) =>
      void write('', () => {
        const isLost = outputError !== undefined && !READER_LEFT.has(outputError.code);
        finalCode = isLost ? EXIT.badInput : exitCode;
        const complaint = isLost ? `error: could not write to stdout: ${outputError?.message}\n` : '';
        writeError(complaint, () => setTimeout(exitProcess, LINGER_MS).unref());
      }),
  };
}

function writeAndWait(descriptor: number, text: string): void {
  for (let rest = Buffer.from(text); rest.length > 0; ) {
    try {
      rest = rest.subarray(writeSync(descriptor, rest));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
      // The pipe is full, so sleep for a millisecond.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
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
      const cause =
        lastUncaught === undefined ? 'it was waiting for a promise that never settled' : inspect(lastUncaught);
      writeError(`error: the command ended with no verdict: ${cause}\n`);
    }
    for (const hook of process.listeners('exit').filter((each) => each !== onExit)) {
      try {
        hook.call(process, code);
      } catch {
        // A hook that throws or calls process.exit must not change the verdict.
      }
    }
    exitProcess(code);
  };
  process.prependListener('exit', onExit);
}

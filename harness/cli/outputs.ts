import { join } from 'node:path';
import { InputError } from '../formats/input-error.js';
import { junitXml, type TestCase } from '../report/junit.js';
import type { OutputKind } from '../report/output-kinds.js';
import { saveOutput, saveUnder } from '../report/write-file.js';

export interface Unwritten {
  readonly file: string;
  readonly error: string;
}

/** Saves a command's files. One that cannot be written is noted and not thrown, so that the verdict is still printed. */
export class Outputs {
  readonly unwritten: Unwritten[] = [];

  /** Returns the path that it used, or `null` if the file could not be written. */
  save(folder: string, name: string, kind: OutputKind, content: string | Uint8Array): Promise<string | null> {
    return this.attempt(join(folder, name), () => saveUnder(folder, name, kind, content));
  }

  async saveJunit(file: string | undefined, suite: string, cases: readonly TestCase[]): Promise<void> {
    if (file !== undefined) await this.attempt(file, () => saveOutput(file, 'JUnit report', junitXml(suite, cases)));
  }

  private async attempt(file: string, write: () => Promise<string>): Promise<string | null> {
    try {
      return await write();
    } catch (error) {
      if (!(error instanceof InputError || (error instanceof Error && 'syscall' in error))) throw error;
      this.unwritten.push({ file, error: error.message });
      return null;
    }
  }
}

/** The line that names a saved file. There is none for a file that could not be written. */
export function fileLines(label: string, file: string | null): string[] {
  return file === null ? [] : [`  ${label.padEnd(7)} ${file}`];
}

/** Prints a scenario that could not be saved, in a form that can be copied into a file as it is. */
export function unsavedLines(yaml: string): string[] {
  return ['  The scenario could not be saved. It is:', '', yaml];
}

import { join } from 'node:path';
import type { FileContent, OutputKind } from '../files/output-kinds.js';
import { InputError } from '../formats/input-error.js';
import type { TestCase } from '../report/junit.js';

/** Saves a command's files. A write error is recorded and not thrown, so that the verdict is still printed. */
export class Outputs {
  readonly unwritten: { file: string; error: string }[] = [];

  /** Returns the path that it used, or `null` if the file could not be written. */
  async save(folder: string, name: string, kind: OutputKind, content: FileContent): Promise<string | null> {
    const { saveUnder } = await import('../files/write-file.js');
    return this.attempt(join(folder, name), () => saveUnder(folder, name, kind, content));
  }

  async saveJunit(file: string | undefined, suite: string, cases: readonly TestCase[]): Promise<void> {
    if (file === undefined) return;
    const [{ saveOutput }, { junitXml }] = [await import('../files/write-file.js'), await import('../report/junit.js')];
    await this.attempt(file, () => saveOutput(file, 'JUnit report', junitXml(suite, cases)));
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

/** The lines that show a scenario which could not be saved. They can be copied into a file as they are. */
export function unsavedLines(yaml: string): string[] {
  return ['  The scenario could not be saved. It is:', '', yaml];
}

import { lstatSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { uninterrupted } from '../work/interrupt.js';

/** Writes a whole file or none of it, making its folder first. Returns the path. */
export function writeOutput(path: string, text: string | Uint8Array): string {
  mkdirSync(dirname(path), { recursive: true });
  // Renaming onto a link, a device or a pipe, such as /dev/stdout, would replace it.
  if (lstatSync(path, { throwIfNoEntry: false })?.isFile() === false) writeFileSync(path, text);
  else {
    const draft = `${path}.${process.pid}.tmp`;
    try {
      writeFileSync(draft, text);
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  }
  return path;
}

/** The same, with Ctrl-C held back meanwhile, so that it leaves no draft behind. */
export function saveOutput(path: string, text: string | Uint8Array): Promise<string> {
  return uninterrupted(() => writeOutput(path, text));
}

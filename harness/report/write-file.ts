import { mkdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** Writes a whole file or none of it, making its folder first. Returns the path. */
export function writeOutput(path: string, text: string | Uint8Array): string {
  mkdirSync(dirname(path), { recursive: true });
  // Renaming onto a device or a pipe, such as /dev/stdout, would replace it.
  if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) writeFileSync(path, text);
  else {
    const draft = `${path}.${process.pid}.tmp`;
    writeFileSync(draft, text);
    renameSync(draft, path);
  }
  return path;
}

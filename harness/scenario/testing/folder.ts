import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';

/** A scratch folder that goes when the test file ends. `save` returns the file's path. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'gatesim-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  const save = (content, name = 'case.yaml') => {
    const file = join(folder, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  };
  return { folder, save };
}

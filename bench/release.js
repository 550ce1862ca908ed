// Builds release 0.1.0 from this repository's history, to be measured beside the current code.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const RELEASE_COMMIT = '8f01609';
let folder;

/** The release's folder. It is built on first use, with this checkout's packages, and removed at exit. */
export function releaseFolder(root) {
  if (folder !== undefined) return folder;
  folder = mkdtempSync(join(tmpdir(), 'gatesim-release-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  const archive = execFileSync('git', ['archive', RELEASE_COMMIT], { cwd: root, maxBuffer: 1 << 28 });
  execFileSync('tar', ['-x'], { cwd: folder, input: archive });
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'));
  execFileSync(process.execPath, [join(root, 'node_modules/typescript/bin/tsc')], { cwd: folder });
  return folder;
}

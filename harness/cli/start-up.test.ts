import { spawnSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { BIN, CANCEL_RACE, workbench } from '../adapters/testing/workbench.js';

const { folder, write } = workbench();
const hooks = write(
  'hooks.mjs',
  `import { writeSync } from 'node:fs';
export function load(url, context, next) {
  writeSync(2, url + '\\n');
  return next(url, context);
}`,
);
const register = write('register.mjs', `(await import('node:module')).register('${pathToFileURL(hooks)}');`);
const UNNEEDED = /observablehq|linkedom|arquero|thread-pool|bullmq|harness\/report\//;

test.each([
  ['run', [CANCEL_RACE]],
  ['fuzz', ['--runs', '1', '--workers', '1']],
])('%s with no failure loads nothing that draws, saves or starts workers', (command, args) => {
  const words = ['--import', `${pathToFileURL(register)}`, BIN, command, ...args];
  const loaded = spawnSync(process.execPath, words, { cwd: folder, encoding: 'utf8' }).stderr.split('\n');
  expect(loaded).toContainEqual(expect.stringContaining('simulate/simulate.js'));
  expect(loaded.filter((url) => UNNEEDED.test(url))).toEqual([]);
});

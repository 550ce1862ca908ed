import { spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, workbench } from './testing/workbench.js';

const { folder, write } = workbench();

test('the gateway can be imported with no other package installed, and without the harness', () => {
  for (const path of ['package.json', 'dist/src'])
    cpSync(join(ROOT, path), join(folder, 'node_modules/gatesim', path), { recursive: true });
  const program = write('main.mjs', "console.log(typeof (await import('gatesim')).OrderGateway);");
  expect(spawnSync(process.execPath, [program], { encoding: 'utf8' })).toMatchObject({
    stdout: 'function\n',
    stderr: '',
  });
});

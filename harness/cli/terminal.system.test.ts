import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, CANCEL_RACE, workbench } from '../adapters/testing/workbench.js';

const { folder, write } = workbench();
const ENDLESS = `
gateway: { rate: 1000000, burst: 1000, maxLong: 1000000 }
strategy: { kind: quoter, qty: 1, hold: 1ms, orders: 100000000 }
market: { rate: 200, qty: 1 }
`;

test.runIf(existsSync('/dev/full')).each([
  ['> /dev/full', /could not write to stdout.*\nexit 2/],
  ['', /^exit 0/],
])('stdout that is full is exit 2, and a reader that leaves is not (%s)', (redirect, expected) => {
  const script = `{ "$0" "$1" run "$2" ${redirect}; echo "exit $?" >&2; } | true`;
  const { stderr } = spawnSync('sh', ['-c', script, process.execPath, BIN, CANCEL_RACE], { encoding: 'utf8' });
  expect(stderr).toMatch(expected);
});

test('--trace prints while the run goes on, and a killed run leaves no file', async () => {
  const out = join(folder, 'killed');
  const args = ['run', write('endless.yaml', ENDLESS), '--trace', '--journal', '--out', out];
  const child = spawn(process.execPath, [BIN, ...args]);
  let text = '';
  for await (const chunk of child.stdout) {
    text += chunk;
    if (text.includes('new #1000 ')) break;
  }
  child.kill('SIGKILL');
  await once(child, 'exit');
  expect([text.includes('new #1000 '), readdirSync(out)]).toEqual([true, []]);
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workbench } from '../adapters/testing/workbench.js';
import { gatesim } from './testing/gatesim.js';

const { folder, write } = workbench();
const junit = join(folder, 'junit.xml');
const BUG = ['--gateway', 'bug:cancel-frees-exposure', '--out', folder];
const WAIVE = ['--waive', 'exposure-understated=known: a=b'];
const cancel = (more = '') =>
  write(
    'cancel.yaml',
    `steps:\n  - { at: 0ms, new: { id: A, side: buy, qty: 10, price: 1 } }\n  - { at: 5ms, cancel: A }\n${more}`,
  );

test('run --waive passes, and every output says what failed and how often', async () => {
  const args = ['run', cancel(), ...BUG, ...WAIVE, '--repeat', '3'];
  const { code, out } = await gatesim(...args, '--junit', junit);
  expect([code, out]).toEqual([0, expect.stringContaining('0 failed; exposure-understated failed in 4 runs')]);
  expect(readFileSync(junit, 'utf8')).toContain('<skipped message="waived: known: a=b (failed in 4 runs)"');
  expect((await gatesim(...args, '--json')).json).toMatchObject({
    waived: [{ invariant: 'exposure-understated', reason: 'known: a=b', runs: 4 }],
    runs: [{ ok: true, violations: [], waived: [{ invariant: 'exposure-understated' }] }],
  });
});

test('another failure still fails, and its replay command keeps the waiver', async () => {
  const { code, out } = await gatesim('run', cancel('expect: { position: 1 }'), ...BUG, ...WAIVE);
  expect([code, out]).toEqual([1, expect.stringMatching(/replay .* --waive 'exposure-understated=known: a=b'/)]);
});

test.each(['overfill', 'overfil=known', 'expect=known'])('run refuses --waive %s', async (waiver) => {
  expect((await gatesim('run', cancel(), '--waive', waiver)).code).toBe(2);
});

test('fuzz --keep-going saves a failure for each invariant, each with a JUnit case', async () => {
  const args = ['fuzz', ...BUG, '--keep-going', '--runs', '20', '--profile', 'fix', '--junit', junit, '--json'];
  const { json } = await gatesim(...args, '--workers', '1');
  expect(json).toMatchObject({ ok: false, runs: 20, failure: json.failures[0] });
  expect(json.failures.length).toBeGreaterThan(1);
  for (const { invariant, file } of json.failures) {
    expect(readFileSync(file, 'utf8')).toContain(`# ${invariant}:`);
    expect(readFileSync(junit, 'utf8')).toContain(`name="${invariant}"><failure`);
  }
});

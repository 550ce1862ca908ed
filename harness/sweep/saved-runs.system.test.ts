import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CANCEL_RACE, ROOT, workbench } from '../adapters/testing/workbench.js';
import { gatesim } from '../cli/testing/gatesim.js';

const { folder } = workbench();
const PROGRAM = `exec:"${process.execPath}" "${join(ROOT, 'harness/adapters/testing/stdio-gateway.mjs')}"`;
const sweep = (...args: string[]) =>
  gatesim('sweep', CANCEL_RACE, '--gateway', PROGRAM, '--workers', '1', '--seeds', '2', '--out', folder, ...args);

test('an exec: program is sharded and merged, and never resumed', async () => {
  await sweep('--shard', '1/1');
  expect((await sweep('--shard', '1/1')).out).toMatch(/^starting over/);
  expect(await sweep('--merge', folder)).toMatchObject({
    code: 0,
    out: expect.stringContaining('repeated 2 of 2 runs'),
  });
});

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workbench } from '../adapters/testing/workbench.js';
import { lockFolder } from './lock-folder.js';

const { folder } = workbench();

test('only the other shards of the same sweep may share a folder', async () => {
  const out = join(folder, 'shared');
  const held = [
    await lockFolder(out, 'aa', { index: 1, count: 2 }),
    await lockFolder(out, 'aa', { index: 2, count: 2 }),
  ];
  for (const [fingerprint, index, count] of [
    ['aa', 1, 2],
    ['aa', 1, 1],
    ['bb', 2, 2],
  ])
    await expect(lockFolder(out, fingerprint, { index, count })).rejects.toThrow('another sweep is writing');
  for (const unlock of held) unlock();
  expect(readdirSync(out)).toEqual([]);
});

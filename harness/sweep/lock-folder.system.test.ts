import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { workbench } from '../adapters/testing/workbench.js';
import { gatesim } from '../cli/testing/gatesim.js';
import { savedRuns, startGatesim, until } from '../work/testing/processes.js';
import { JITTERY } from './testing/floods.js';

const { folder, write } = workbench();

test('a second sweep is refused while the first runs, and not after it is killed', async () => {
  const out = join(folder, 'out');
  const args = ['sweep', write('jittery.yaml', JITTERY), '--workers', '1', '--out', out];
  const first = startGatesim([...args, '--seeds', '10000', '--vary', 'gateway.rate=40..49'], folder);
  await until(() => savedRuns(out) > 0);
  const second = () => gatesim(...args, '--seeds', '1');
  expect(await second()).toMatchObject({ code: 2, error: expect.stringContaining(`process ${first.child.pid}`) });
  first.child.kill('SIGKILL');
  await first.ended;
  expect((await second()).code).toBe(0);
  expect(readdirSync(out).filter((name) => name.includes('.lock.'))).toEqual([]);
});

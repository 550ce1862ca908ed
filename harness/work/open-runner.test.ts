import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { withSubject } from '../adapters/load-subject.js';
import { CANCEL_RACE, ROOT, workbench } from '../adapters/testing/workbench.js';
import { shellCommand } from '../formats/text.js';
import { BUNDLED_GATEWAY } from '../nodes/subject.js';
import { inOrder } from '../process/runner.js';
import { readScenario } from '../scenario/read.js';
import { runSlice } from '../sweep/slice.js';
import { openRunner } from './open-runner.js';

const { folder, write } = workbench();
const PROGRAM = shellCommand([process.execPath, join(ROOT, 'harness/adapters/testing/stdio-gateway.mjs')]);
const scenario = readScenario(CANCEL_RACE);
const slices = [1, 2, 3, 4, 5].map((seed) => [{ scenario, seeds: [seed] }]);
afterEach(() => vi.unstubAllEnvs());

test.skipIf(availableParallelism() === 1).each([
  ['two more processes of a program', '', {}, 3],
  ['the first process, if no second can start', `mkdir "${folder}/lock" && `, {}, 1],
  ['the first process, with GATESIM_ONE_PROCESS', '', { GATESIM_ONE_PROCESS: '1' }, 1],
])('one worker gets the same results from %s', async (_name, prefix, env, processCount) => {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const pids = write('pids', '');
  const readings = [];
  await withSubject(`exec:${prefix}${PROGRAM} "${pids}"`, async (gateway) => {
    const runner = await openRunner('sweep', gateway, { workers: 1, queue: '' }, slices.length);
    for await (const result of inOrder(slices, runner)) readings.push(...result.readings);
    await runner.close();
    // A closed pair starts no new process for a job that was still waiting.
    if (processCount > 1) await expect(runner.run(slices[0])).rejects.toThrow('closed');
  });
  expect(readings).toEqual((await runSlice(slices.flat(), BUNDLED_GATEWAY)).readings);
  expect(readFileSync(pids, 'utf8').trim().split('\n')).toHaveLength(processCount);
});

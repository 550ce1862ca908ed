import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { workbench } from '../adapters/testing/workbench.js';
import { gatesim } from './testing/gatesim.js';

const { folder, write, gatesim: inFolder } = workbench();

test('what it writes in an empty folder runs as it is', async () => {
  const root = join(folder, 'new project');
  expect((await gatesim('init', root)).out).toContain(`cd '${root}' && gatesim fuzz --gateway ./gatesim/adapter.ts`);
  const run = await gatesim('run', join(root, 'gatesim/scenarios'), '--gateway', join(root, 'gatesim/adapter.ts'));
  expect(run).toMatchObject({ code: 0, out: expect.stringContaining('1 passed') });
  const workflow = parse(readFileSync(join(root, '.github/workflows/gatesim.yml'), 'utf8'));
  expect(workflow.jobs.gateway.steps).toContainEqual(expect.objectContaining({ run: 'sh gatesim/check.sh' }));
});

test('in an existing project it overwrites nothing', () => {
  const own = write('gatesim/adapter.ts', 'mine');
  const { kept, written } = JSON.parse(inFolder(['init', '--json']).stdout);
  expect([kept, written.length, readFileSync(own, 'utf8')]).toEqual([['gatesim/adapter.ts'], 5, 'mine']);
});

test('a file in place of the folder is bad input', async () => {
  const { code, error } = await gatesim('init', write('taken', ''));
  expect([code, error]).toEqual([2, expect.stringMatching(/^error: .*taken.*\n$/)]);
});

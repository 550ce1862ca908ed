import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { workbench } from '../adapters/testing/workbench.js';

const { folder, write, gatesim } = workbench();

test('what it writes in an empty folder runs as it is', () => {
  expect(gatesim(['init', 'new desk']).stdout).toContain(
    "cd 'new desk' && gatesim fuzz --gateway ./gatesim/adapter.ts",
  );
  const { status, stdout } = gatesim(['run', 'new desk/gatesim/scenarios', '--gateway', 'new desk/gatesim/adapter.ts']);
  expect([status, stdout]).toEqual([0, expect.stringContaining('1 passed')]);
  const workflow = parse(readFileSync(join(folder, 'new desk/.github/workflows/gatesim.yml'), 'utf8'));
  expect(workflow.jobs.gateway.steps).toContainEqual(expect.objectContaining({ run: 'sh gatesim/check.sh' }));
});

test('in an existing project it overwrites nothing', () => {
  const own = write('gatesim/adapter.ts', 'mine');
  const { kept, written } = JSON.parse(gatesim(['init', '--json']).stdout);
  expect([kept, written.length, readFileSync(own, 'utf8')]).toEqual([['gatesim/adapter.ts'], 5, 'mine']);
});

test('a file in place of the folder is bad input', () => {
  write('taken', '');
  const { status, stderr } = gatesim(['init', 'taken']);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^error: .*taken.*\n$/)]);
});

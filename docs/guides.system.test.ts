import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packInto } from './testing/pack.js';
import { PROJECT_ROOT, runGuide } from './testing/run-guide.js';

test('gate a pull request', { timeout: 300_000 }, () => {
  const ran = runGuide(join(PROJECT_ROOT, 'docs/guide-gate-a-pull-request.md'), { prepare: packInto });
  expect(ran.find(({ script }) => script.includes('gatesim fuzz'))?.output).toMatch(/shrunk from \d+ steps to [1-8]\n/);
});

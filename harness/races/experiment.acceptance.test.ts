import { expect, test } from 'vitest';
import { workbench } from '../adapters/testing/workbench.js';
import { gatesim } from '../cli/testing/gatesim.js';

const { folder } = workbench();

test('races agrees with the exact formula at all six latencies, with 200,000 orders each', async () => {
  const { code, json } = await gatesim('races', '--out', folder, '--json');
  expect([code, json.points.map(({ agrees, cancels }) => agrees && cancels > 160_000)]).toEqual([
    0,
    Array(6).fill(true),
  ]);
});

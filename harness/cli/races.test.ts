import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { workbench } from '../adapters/testing/workbench.js';
import { gatesim } from './testing/gatesim.js';

const { folder } = workbench();
const races = (...flags) => gatesim('races', '--out', folder, '--orders', '8000', ...flags);

test('the simulation agrees with the formula, and the curve is drawn', async () => {
  const { code, json } = await races('--latency', '100us,1ms', '--json');
  expect([code, json.ok, json.points.map(({ latencyNs }) => latencyNs)]).toEqual([0, true, [100_000, 1_000_000]]);
  for (const { cancels, races: crossed, simulated, low, high, exact, rested } of json.points) {
    expect(simulated).toBe(crossed / cancels);
    expect([cancels > 6000, low < exact, exact < high, exact < rested]).toEqual([true, true, true, true]);
  }
  expect(readFileSync(json.curve, 'utf8').match(/<circle/g)).toHaveLength(2);
});

test('the flags reach both the simulation and the formula, and the seed fixes the result', async () => {
  const flags = [
    '--latency',
    '0',
    '--fill-rate',
    '900',
    '--report-delay',
    '200us',
    '--hold',
    '2ms',
    '--orders',
    '3000',
  ];
  const points = [];
  for (const seed of ['1', '1', '2']) points.push((await races(...flags, '--seed', seed, '--json')).json.points[0]);
  expect(points[0]).toMatchObject({ agrees: true, rested: expect.closeTo(1 - Math.exp(-0.18), 12) });
  expect(points[1]).toEqual(points[0]);
  expect(points[2]).not.toEqual(points[0]);
});

test.each(['network.toVenue=300us', 'network.fromVenue=200us', 'market.rate=50'])(
  'it fails when the simulation has %s and the formula does not, and saves the scenario',
  async (override) => {
    const { code, out } = await races('--latency', '100us', '--set', override);
    expect([code, out]).toEqual([1, expect.stringContaining('✗ at 100µs, the exact 2.212% is outside the interval')]);
    const [, cancels, crossed] = /100µs +(\d+) +(\d+)/.exec(out);
    const { json } = await gatesim('run', /gatesim run (\S+)/.exec(out)[1], '--json');
    expect(json.runs[0].metrics).toMatchObject({ cancels: Number(cancels), races: Number(crossed) });
  },
);

test('with no cancel sent it is inconclusive, not a pass', async () => {
  const { code, json } = await races('--latency', '10us', '--orders', '2', '--hold', '1h', '--json');
  expect([code, json.ok]).toEqual([3, false]);
});

test.each([
  ['--latency', '10', 'with a unit'],
  ['--latency', '', 'with a unit'],
  ['--orders', '0', 'whole number'],
  ['--fill-rate', '-1', 'above 0'],
  ['--hold', '0', '--hold'],
  ['--fill-rate', '1e12', '--fill-rate'],
  ['--gateway', 'bug:none', 'none'],
])('%s "%s" is bad input', async (flag, value, advice) => {
  const { code, error } = await races(flag, value);
  expect([code, error]).toEqual([2, expect.stringContaining(advice)]);
  expect(error).not.toMatch(/^\s+at /m);
});

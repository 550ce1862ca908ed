import { expect, test } from 'vitest';
import { rateInterval } from './interval.js';

/** The exact chance, under the binomial law, that the interval leaves out the true rate. */
function missChance(trials, rate, risk) {
  let logChance = trials * Math.log(1 - rate);
  let missed = 0;
  for (let hits = 0; hits <= trials; hits++) {
    const { low, high } = rateInterval(hits, trials, risk);
    if (rate < low || rate > high) missed += Math.exp(logChance);
    logChance += Math.log(((trials - hits) / (hits + 1)) * (rate / (1 - rate)));
  }
  return missed;
}

test.each([
  [1, 0.5],
  [20, 0.006],
  [300, 0.006],
  [300, 0.97],
  [5000, 0.006],
  [5000, 0.16],
])('in %d trials at a rate of %d it misses no more often than its risk', (trials, rate) => {
  for (const risk of [0.05, 1e-4 / 6]) expect(missChance(trials, rate, risk)).toBeLessThanOrEqual(risk);
});

test('at the default size it is within a tenth of the rate, and tells the exact formula from the rested one', () => {
  const { low, high } = rateInterval(3700, 167_300, 1e-4 / 6);
  expect(low).toBeGreaterThan(0.02);
  expect(high).toBeLessThan(0.024);
  expect(rateInterval(9000, 173_300, 1e-4 / 6).high).toBeLessThan(0.062);
});

test('it reaches the ends when the counts do', () => {
  expect([rateInterval(0, 0, 0.1), rateInterval(0, 9, 0.1).low, rateInterval(9, 9, 0.1).high]).toEqual([
    { low: 0, high: 1 },
    0,
    1,
  ]);
});

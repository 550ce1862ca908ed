import { expect, it } from 'vitest';
import { play } from '../simulate/testing/play.js';

const STEPS = `[{ at: 0, new: { id: B, side: buy, qty: 100000, price: 1 } },
  { at: 0, new: { id: S, side: sell, qty: 100000, price: 2 } }]`;

const flow = (fields) => play(`{ duration: 10s, market: { rate: 400, qty: 1, ${fields} }, steps: ${STEPS} }`);

it.each([
  ['side: sell', 1],
  ['burst: { size: 5 }', 5],
])('with %s trades at its mean rate, %i at a time', async (fields, size) => {
  const times = (await flow(fields)).timesOf('venue', 'fill');
  expect(Math.abs(times.length / 4000 - 1)).toBeLessThan(0.15);
  expect(Math.abs(times.length / new Set(times).size / size - 1)).toBeLessThan(0.1);
  expect(times.at(-1)).toBeLessThanOrEqual(10e9);
});

it('trades both sides about equally', async () => {
  const { metrics } = await flow('side: both');
  expect(metrics.fills).toBeGreaterThan(3700);
  expect(Math.abs(metrics.venuePosition)).toBeLessThan(250);
});

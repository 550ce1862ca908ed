import { expect, it } from 'vitest';
import { seededChooser } from './chooser.js';
import { usualMaxNs } from './distribution.js';

const draws = (draw, length = 20_000) => Array.from({ length }, () => draw());

it('repeats a stream for one seed and name, and for no other', () => {
  const first = (seed, name) => draws(seededChooser(seed).delays(name, { exponential: 1e9 }), 3).join();
  expect(first(1, 'a')).toBe(first(1, 'a'));
  expect(new Set([first(1, 'a'), first(2, 'a'), first(1, 'b'), first(11, 'a'), first(1, 'a1')]).size).toBe(5);
});

it('draws streams with like names independently', () => {
  const [a, b] = ['market.0', 'market.1'].map((name) => seededChooser(1).chances(name, 0.5));
  expect(draws(() => a() === b()).filter(Boolean).length / 20_000).toBeCloseTo(0.5, 1.7);
});

it.each([
  [1000, 1000, 1000],
  [{ uniform: { min: 1000, max: 3000 } }, 2000, 2000],
  [{ exponential: 1000 }, 1000, 1000 * Math.LN2],
  [{ lognormal: { median: 1000, sigma: 0.5 } }, 1000 * Math.exp(0.125), 1000],
])('draws whole times from %j with its mean and median', (distribution, mean, median) => {
  const sorted = draws(seededChooser(1).delays('test', distribution)).sort((a, b) => a - b);
  expect(sorted.every(Number.isInteger)).toBe(true);
  expect(Math.abs(sorted.reduce((a, b) => a + b) / sorted.length / mean - 1)).toBeLessThan(0.03);
  expect(Math.abs(sorted[10_000] / median - 1)).toBeLessThan(0.04);
  expect(sorted[18_800]).toBeLessThanOrEqual(usualMaxNs(distribution));
});

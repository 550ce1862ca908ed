import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Histogram } from './histogram.js';

it('gives a real sample, at most about 2% above the exact quantile', () => {
  const samples = fc.array(fc.integer({ min: 1000, max: 5000 }), { minLength: 1, maxLength: 300, size: 'max' });
  const isClose = fc.property(samples, fc.constantFrom(0.5, 0.99, 1), (values, fraction) => {
    const histogram = new Histogram();
    for (const value of values) histogram.add(value);
    const exact = values.toSorted((a, b) => a - b)[Math.ceil(fraction * values.length) - 1];
    const found = histogram.quantile(fraction);
    expect(values).toContain(found);
    expect(found >= exact && found <= exact * 1.021).toBe(true);
    expect([histogram.quantile(1), histogram.last]).toEqual([Math.max(...values), values.at(-1)]);
  });
  fc.assert(isClose, { seed: 1 });
});

it('gives no value for no samples, and counts extra ones without keeping them', () => {
  const histogram = new Histogram();
  expect([histogram.quantile(1, [7]), histogram.quantile(1), histogram.last]).toEqual([7, undefined, undefined]);
});

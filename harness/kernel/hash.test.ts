import { expect, it } from 'vitest';
import { RunningHash } from './hash.js';

function hashOf(values) {
  const hash = new RunningHash();
  for (const value of values) hash.add(...value);
  return hash.toString();
}

it('tells apart order, length, sign, and times that differ only above 32 bits', () => {
  const pairs = [0, 1, 2, -1, 1 + 2 ** 32, 1 + 2 ** 52].flatMap((first, _, all) =>
    all.map((second) => [first, second]),
  );
  const runs = [[], ...pairs.flatMap((first) => [[first], ...pairs.map((second) => [first, second])])];
  expect(new Set(runs.map(hashOf)).size).toBe(runs.length);
  expect(hashOf([[1, 2]])).toBe(hashOf([[1, 2]]));
  expect(hashOf([])).toMatch(/^[0-9a-f]{16}$/);
});
